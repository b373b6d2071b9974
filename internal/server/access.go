package server

import (
	"errors"
	"net/netip"
	"strings"

	"github.com/bitloom/bitloom/internal/acl"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/messages/pubsub"
)

var errRevoked = errors.New("its user was deleted or lost a channel")

// sharedAddresses is the range of RFC 6598, from which many Kubernetes clusters number their pods.
var sharedAddresses = netip.MustParsePrefix("100.64.0.0/10")

func isPrivate(address netip.Addr) bool {
	return address.IsPrivate() || sharedAddresses.Contains(address.Unmap())
}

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
	c.session.Last = running
	c.publish()
	return strings.TrimSuffix(string(c.describe(nil)), "\n")
}

var outerCommands = map[command.Origin]string{command.FromExec: "exec", command.FromScript: "eval"}

// revoked reports whether the client's user is gone, or may not hear one of its subscriptions.
func (c *client) revoked() bool {
	return c.login.Deleted() || c.login.Restricts() && !c.server.hub.All(c.subscriber, func(kind pubsub.Kind, name string) bool {
		return c.login.MayHear(name, kind == pubsub.Pattern)
	})
}

func (s *Server) closeRevoked(c *command.Call) {
	closeClients(c, s.selected(selection{(*client).revoked}), errRevoked)
}

// closeClients lets the caller, if it is among the victims, have its reply first.
func closeClients(c *command.Call, victims []*client, reason error) {
	for _, victim := range victims {
		if victim == clientOf(c) {
			c.Session.Closing = true
		} else {
			victim.kill(reason)
		}
	}
}

func (r *report) denials() {
	r.add("acl_access_denied_auth", r.users.Denials(acl.DeniedAuth))
	r.add("acl_access_denied_cmd", r.users.Denials(acl.DeniedCommand))
	r.add("acl_access_denied_key", r.users.Denials(acl.DeniedKey))
	r.add("acl_access_denied_channel", r.users.Denials(acl.DeniedChannel))
}
