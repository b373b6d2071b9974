package persist

import "github.com/bitloom/bitloom/internal/command"

const errSaving command.Error = "ERR Background save already in progress"

// Family returns the commands that save.
func (m *Manager) Family() command.Family {
	const job = command.Admin | command.NeedsData
	return command.Family{Group: "server", Commands: []command.Command{
		{Name: "save", Arity: 1, Flags: job | command.Alone | command.NoMulti, Run: m.saveAndWait,
			Summary: "Saves a snapshot and waits for it. Other clients go on."},
		{Name: "bgsave", Arity: -1, Flags: job | command.AllShards, Run: m.saveInBackground,
			Syntax: "[SCHEDULE]", Summary: "Starts saving a snapshot."},
		{Name: "lastsave", Arity: 1, Flags: command.Fast | command.Dangerous, ACL: "admin", Run: m.lastSave,
			Summary: "Returns the Unix time of the last snapshot."},
		{Name: "bgrewriteaof", Arity: 1, Flags: job, Run: m.rewriteInBackground,
			Summary: "Starts rewriting the append-only log."},
	}}
}

func (m *Manager) saveAndWait(c *command.Call) error {
	if m.Status().Save.Running {
		return errSaving
	}
	m.job.Lock()
	defer m.job.Unlock()
	if err := m.saveNow(); err != nil {
		return err
	}
	c.Reply.OK()
	return nil
}

func (m *Manager) saveInBackground(c *command.Call) error {
	mayWait := c.Args.Word("SCHEDULE")
	switch status := m.Status(); {
	case c.Args.More():
		return command.ErrSyntax
	case status.Save.Running:
		return errSaving
	case status.Rewrite.Running && !mayWait && !c.Session.InTransaction():
		return command.Error("ERR Another child process is active (AOF?): can't BGSAVE right now. " +
			"Use BGSAVE SCHEDULE in order to schedule a BGSAVE whenever possible.")
	case c.Session.InTransaction() || status.Rewrite.Running: // a snapshot must not split a transaction
		m.update(func(status *Status) { status.Save.Scheduled = true })
		c.Reply.Status("Background saving scheduled")
		return nil
	case m.job.TryLock():
		s := m.capture(c.Tx)
		m.update(func(status *Status) { status.Save.begin() })
		go func() {
			defer m.job.Unlock()
			_ = m.save(s)
		}()
	default: // the scheduler is only looking
		m.update(func(status *Status) { status.Save.Scheduled = true })
	}
	c.Reply.Status("Background saving started")
	return nil
}

func (m *Manager) lastSave(c *command.Call) error {
	c.Reply.Int64(m.Status().Save.LastSuccess.Unix())
	return nil
}

func (m *Manager) rewriteInBackground(c *command.Call) error {
	status := m.Status()
	if status.Rewrite.Running {
		return command.Error("ERR Background append only file rewriting already in progress")
	}
	m.update(func(status *Status) { status.Rewrite.Scheduled = true })
	if status.Save.Running || c.Session.InTransaction() {
		c.Reply.Status("Background append only file rewriting scheduled")
	} else {
		c.Reply.Status("Background append only file rewriting started")
	}
	return nil
}
