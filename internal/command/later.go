package command

// Later leaves the rest of a command, reply included, until its shards are unlocked.
// Inside a transaction or a script it runs finish at once. The command must run Alone and return
// no error, and finish may read only clones.
func (c *Call) Later(finish func()) {
	if c.Session.InTransaction() {
		finish()
	} else {
		c.Session.later = finish
	}
}

func (s *Session) finishLater() {
	if finish := s.later; finish != nil {
		s.later = nil
		finish()
	}
}

// Afterwards runs do once the command is over, with no shard held and before its reply leaves.
// Unlike Later, it waits for the end of a transaction and is not timed. The command must run Alone.
func (c *Call) Afterwards(do func()) { c.Session.afterwards = do }

func (s *Session) runAfterwards() {
	do := s.afterwards
	s.afterwards = nil
	do()
}
