package server

import (
	"net"
	"strings"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/connection"
	"github.com/bitloom/bitloom/internal/messages/pubsub"
)

// startUsers comes before commands are renamed, because rules use their original names.
func (s *Server) startUsers() error {
	if err := s.users.Start(s.table, s.settings); err != nil {
		return err
	}
	s.settings.Users = s.users.Undeclared
	s.settings.OnChange(s.users.Apply)
	settings := s.settings.Get()
	if settings.RequirePass != "" && s.users.Passwordless() {
		s.log.Warn("requirepass has no effect, because the default user is declared with nopass")
	}
	return nil
}

// logOut makes the client the default user, and a stranger if that has a password.
func (c *client) logOut() {
	c.login.Reset()
	c.session.Guard, c.session.Anonymous = c.login, c.login.Locked()
}

// describeForLog returns the client's line of CLIENT LIST in the middle of a command.
func (c *client) describeForLog(running *command.Command, origin command.Origin) string {
	if outer, nested := outerCommands[origin]; nested {
		running = c.server.table.Find([][]byte{[]byte(outer)})
	}
	c.Publish(running)
	return strings.TrimSuffix(string(connection.Describe(nil, c.Info())), "\n")
}

var outerCommands = map[command.Origin]string{command.FromExec: "exec", command.FromScript: "eval"}

// Revoked reports whether the client's user is gone, or may not hear one of its subscriptions.
func (c *client) Revoked() bool {
	return c.login.Deleted() || c.login.Restricts() && !c.server.hub.All(c.subscriber, func(kind pubsub.Kind, name string) bool {
		return c.login.MayHear(name, kind == pubsub.Pattern)
	})
}

func (s *Server) denial(address net.Addr) string { return s.users.Denial(s.settings.Get(), address) }
