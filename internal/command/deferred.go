package command

// AfterUnlock leaves the rest of a command, reply included, until its shards are unlocked. Inside
// a transaction it runs finish at once. The command must run Alone, and finish may read only clones.
func (c *Call) AfterUnlock(finish func()) {
	if c.Session.InTransaction() {
		finish()
	} else {
		c.afterUnlock = finish
	}
}

// AfterTransaction runs do once no shard is held, which inside a transaction is after EXEC, and
// before the reply leaves. The command must run Alone.
func (c *Call) AfterTransaction(do func()) { c.afterTransaction = do }

// RunAfterUnlock is for the dispatcher.
func (c *Call) RunAfterUnlock() { runOnce(&c.afterUnlock) }

// RunAfterTransaction is for the dispatcher.
func (c *Call) RunAfterTransaction() { runOnce(&c.afterTransaction) }

func runOnce(pending *func()) {
	if do := *pending; do != nil {
		*pending = nil
		do()
	}
}
