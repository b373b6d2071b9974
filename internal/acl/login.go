package acl

import (
	"slices"
	"sync/atomic"

	"github.com/bitloom/bitloom/internal/command"
)

// A Login is the user that one connection acts as. It is its session's Guard.
type Login struct {
	users    *Users
	user     atomic.Pointer[user]
	describe func(running *command.Command, origin command.Origin) string
}

// NewLogin starts as the default user. The log calls describe, on the connection's goroutine,
// for its line of CLIENT LIST.
func (u *Users) NewLogin(describe func(running *command.Command, origin command.Origin) string) *Login {
	l := &Login{users: u, describe: describe}
	l.Reset()
	return l
}

// Reset goes back to the default user.
func (l *Login) Reset() { l.user.Store(l.users.defaultUser) }

// Name returns the user's name.
func (l *Login) Name() string { return l.user.Load().name }

func (l *Login) rules() *rules { return l.user.Load().rules.Load() }

// Deleted reports whether the user is gone.
func (l *Login) Deleted() bool { return l.rules() == deleted }

// MayHear reports whether the user may subscribe to a channel or pattern.
func (l *Login) MayHear(name string, isPattern bool) bool {
	return slices.ContainsFunc(l.rules().selectors, func(s selector) bool { return s.allowsChannel([]byte(name), isPattern) })
}

// Authenticate changes to the named user, if the password is one of its own.
func (l *Login) Authenticate(c *command.Call, name, password []byte) error {
	user, r := l.users.find(string(name)), deleted // an unknown name takes as long as a wrong password
	if user != nil {
		r = user.rules.Load()
	}
	if !r.accepts(password) {
		origin := command.FromClient
		if c.Session.InTransaction() {
			origin = command.FromExec
		}
		l.record(c.Command, origin, DeniedAuth, c.Args.All()[0], name)
		return command.Error("WRONGPASS invalid username-password pair or user is disabled.")
	}
	l.user.Store(user)
	c.Session.Anonymous = false
	return nil
}

// Locked implements command.Guard.
func (l *Login) Locked() bool {
	r := l.users.defaultUser.rules.Load()
	return !r.enabled || !r.noPassword
}

// Restricts implements command.Guard.
func (l *Login) Restricts() bool { return !l.rules().unrestricted }

// Check implements command.Guard.
func (l *Login) Check(c *command.Command, args [][]byte, origin command.Origin) error {
	v := l.rules().check(l.users.vocabulary, c, args)
	switch {
	case v.reason == permitted, v.foreseen() == permitted && (origin == command.FromMulti || origin == command.AsQuestion):
		return nil
	case origin == command.AsQuestion:
		return command.Error("NOPERM " + v.explain(l.Name(), c))
	case v.reason == deniedOption:
		return command.Errorf("ERR %s option of SORT denied due to insufficient ACL permissions.", c.AnyKeyOption(args))
	case v.reason == DeniedCommand:
		v.object = []byte(c.FullName())
	}
	l.record(c, origin, v.reason, v.object, []byte(l.Name()))
	text := wordings[v.reason].brief
	if v.reason == DeniedCommand {
		text = v.explain(l.Name(), c)
	}
	switch origin {
	case command.FromExec:
		return command.Error("NOPERM ACLs rules changed between the moment the transaction was accumulated and the EXEC call. " +
			"This command is no longer allowed for the following reason: " + wordings[v.reason].inExec)
	case command.FromScript:
		return command.Error("ERR ACL failure in script: " + text)
	default:
		return command.Error("NOPERM " + text)
	}
}

func (l *Login) record(c *command.Command, origin command.Origin, reason Reason, object, name []byte) {
	d := denial{reason, contexts[origin], clip(object), clip(name)}
	l.users.log.add(d, l.describe(c, origin), l.users.settings.Get().ACLLogMaxLen)
}

var wordings = [...]struct{ name, brief, inExec string }{
	DeniedCommand: {"command", "", "no permission to execute the command or subcommand"},
	DeniedKey:     {"key", "No permissions to access a key", "no permission to touch the specified keys"},
	DeniedChannel: {"channel", "No permissions to access a channel", "no permission to access one of the channels used as arguments"},
	DeniedAuth:    {name: "auth"},
}

var contexts = [...]string{command.FromClient: "toplevel", command.FromMulti: "multi", command.FromExec: "multi", command.FromScript: "lua"}

// foreseen is the reason that a dry run gives. As in Redis, options are refused only when a command runs.
func (v verdict) foreseen() Reason {
	if v.reason == deniedOption {
		return permitted
	}
	return v.reason
}

func (v verdict) explain(name string, c *command.Command) string {
	if v.reason == DeniedCommand {
		return "User " + name + " has no permissions to run the '" + c.FullName() + "' command"
	}
	return "User " + name + " has no permissions to access the '" + string(v.object) + "' " + wordings[v.reason].name
}
