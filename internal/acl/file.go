package acl

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/persist/disk"
)

// load replaces the users by those of the ACL file, or else of the configuration. On an error nothing changes.
func (u *Users) load() (err error) {
	settings := u.settings.Get()
	declared := settings.Users
	if settings.ACLFile != "" {
		if declared, err = readFile(settings.Path(settings.ACLFile)); err != nil {
			return err
		}
	}
	all, err := u.build(settings, declared)
	if err == nil {
		u.replace(all)
	}
	return err
}

// readFile reads an ACL file. Unlike the configuration it has no quoting: a quote may be part of a password.
func readFile(path string) (declared []config.User, err error) {
	lines, err := config.ReadLines(path)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for i, line := range lines {
		switch origin, words := fmt.Sprintf("%s:%d", path, i+1), fields(line); {
		case len(words) == 0 || words[0][0] == '#':
		case len(words) == 1 || lower(words[0]) != "user":
			return nil, fmt.Errorf("%s: expected the word user, a name and rules", origin)
		case seen[words[1]]:
			return nil, fmt.Errorf("%s: Duplicate user '%s' found", origin, words[1])
		default:
			seen[words[1]], declared = true, append(declared, config.User{Origin: origin, Name: words[1], Rules: words[2:]})
		}
	}
	return declared, nil
}

// build returns the users that declarations lead to. Each starts from nothing, so the last for a
// name stands. A default user that is not declared may do everything, under requirepass.
func (u *Users) build(settings *config.Settings, declared []config.User) (map[string]*rules, error) {
	implied := config.User{Name: DefaultName, Rules: append(passwordRules(settings), "on", "~*", "&*", "+@all")}
	e, all := u.editor(settings), map[string]*rules{}
	for _, d := range append([]config.User{implied}, declared...) {
		r, err := e.edit(e.newRules(), d.Rules...)
		if err = errors.Join(checkName(d.Name), err); err != nil {
			return nil, fmt.Errorf("%s: user: %w", d.Origin, err)
		}
		all[d.Name] = r
	}
	return all, nil
}

func (u *Users) save() error {
	settings := u.settings.Get()
	u.saving.Lock()
	defer u.saving.Unlock()
	return disk.ReplacePrivate(settings.Path(settings.ACLFile), strings.Join(u.lines(), "\n")+"\n")
}

// Undeclared returns the users that differ from what the declarations lead to, as they are now.
// One that has been deleted has no rules.
func (u *Users) Undeclared(declared []config.User) (differing []config.User, err error) {
	stated, err := u.build(u.settings.Get(), declared)
	if err != nil {
		return nil, err
	}
	actual, names := u.snapshot(), maps.Clone(stated)
	maps.Copy(names, actual)
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if r := actual[name]; r == nil {
			differing = append(differing, config.User{Name: name})
		} else if stated[name] == nil || !slices.Equal(stated[name].words(), r.words()) {
			differing = append(differing, config.User{Name: name, Rules: r.words()})
		}
	}
	return differing, nil
}
