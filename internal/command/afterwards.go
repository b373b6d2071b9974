package command

// Afterwards runs do once the command, or the transaction that it is in, is over: no shard
// is held, its time has been taken, and no reply has left yet. The command must run Alone.
func (c *Call) Afterwards(do func()) { c.Session.afterwards = do }

func (s *Session) runAfterwards() {
	do := s.afterwards
	s.afterwards = nil
	do()
}
