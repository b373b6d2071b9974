// Package acl implements users, their rules and the ACL command.
//
// A user's rules are immutable and behind one atomic pointer, so a check takes no lock, and a
// change holds from the next command of every connection. What a command is and what it does to
// its keys comes from the command table.
package acl

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/config"
)

// DefaultName is the user that a connection starts as.
const DefaultName = "default"

type user struct {
	name  string
	rules atomic.Pointer[rules]
}

// deleted are the rules of a user that is gone. They have no selector, so they allow nothing.
var deleted = new(rules)

// Users are the users of a server. The zero value has none until Start.
type Users struct {
	settings    *config.Live
	vocabulary  *vocabulary
	defaultUser *user
	log         denialLog
	saving      sync.Mutex // so that the last to write the file has the latest users

	mu     sync.Mutex
	byName map[string]*user
}

// Start creates the users that the settings declare. Rules name commands as table does now.
func (u *Users) Start(table *command.Table, settings *config.Live) error {
	u.settings, u.vocabulary, u.byName = settings, newVocabulary(table), map[string]*user{}
	err := u.load()
	u.defaultUser = u.byName[DefaultName]
	return err
}

func (u *Users) editor(settings *config.Settings) editor {
	return editor{u.vocabulary, selector{allChannels: settings.ACLPubSubDefault == "allchannels"}}
}

// passwordRules are what requirepass means for the default user.
func passwordRules(settings *config.Settings) []string {
	return []string{"resetpass", either(settings.RequirePass == "", "nopass", ">"+settings.RequirePass)}
}

// Apply follows a change of requirepass, which replaces the default user's passwords.
func (u *Users) Apply(next *config.Settings) error {
	if next.RequirePass == u.settings.Get().RequirePass {
		return nil
	}
	return u.set(DefaultName, passwordRules(next))
}

// Passwordless reports whether the default user takes any password.
func (u *Users) Passwordless() bool { return u.defaultUser.rules.Load().noPassword }

// Exists reports whether there is a user of that name.
func (u *Users) Exists(name string) bool { return u.find(name) != nil }

func (u *Users) find(name string) *user {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.byName[name]
}

// rulesOf returns nil for an unknown name.
func (u *Users) rulesOf(name string) *rules {
	if user := u.find(name); user != nil {
		if r := user.rules.Load(); r != deleted {
			return r
		}
	}
	return nil
}

// snapshot returns the rules of every user.
func (u *Users) snapshot() map[string]*rules {
	u.mu.Lock()
	defer u.mu.Unlock()
	all := map[string]*rules{}
	for name, user := range u.byName {
		all[name] = user.rules.Load()
	}
	return all
}

// lines returns every user as a line of an ACL file.
func (u *Users) lines() (lines []string) {
	all := u.snapshot()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		lines = append(lines, "user "+name+" "+strings.Join(all[name].words(), " "))
	}
	return lines
}

func checkName(name string) error {
	switch {
	case name == "":
		return errEmptyName
	case strings.ContainsAny(name, separators):
		return errName
	}
	return nil
}

// set applies all the words to a user, which it creates if need be, or none.
func (u *Users) set(name string, words []string) error {
	if err := checkName(name); err != nil {
		return err
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	e := u.editor(u.settings.Get())
	old := e.newRules()
	if user := u.byName[name]; user != nil {
		old = user.rules.Load()
	}
	edited, err := e.edit(old, words...)
	if err == nil {
		u.store(name, edited)
	}
	return err
}

// replace makes all the only users. Those that remain keep their connections.
func (u *Users) replace(all map[string]*rules) {
	u.mu.Lock()
	defer u.mu.Unlock()
	for name := range u.byName {
		if all[name] == nil {
			u.drop(name)
		}
	}
	for name, r := range all {
		u.store(name, r)
	}
}

func (u *Users) remove(names [][]byte) (removed int) {
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, name := range names {
		if u.byName[string(name)] != nil {
			u.drop(string(name))
			removed++
		}
	}
	return removed
}

func (u *Users) store(name string, r *rules) {
	if u.byName[name] == nil {
		u.byName[name] = &user{name: name}
	}
	u.byName[name].rules.Store(r)
}

func (u *Users) drop(name string) {
	u.byName[name].rules.Store(deleted)
	delete(u.byName, name)
}
