package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A User is the declaration of an ACL user, whose rules are not checked here.
type User struct {
	Origin string // where it was written, for errors
	Name   string
	Rules  []string
}

// Undeclared returns the users that differ from what the declarations lead to, as they are
// now. One that has been deleted has no rules.
type Undeclared func(declared []User) ([]User, error)

var errUsersTwice = errors.New("aclfile and user directives cannot be used together; move the users into the ACL file")

// declareUser lets a later source replace a user, as it would a setting. Within one it is a mistake.
func (l *loader) declareUser(d directive) error {
	source := d.origin[:strings.LastIndexAny(d.origin, ":,")]
	id := [2]string{source, d.args[0]}
	if l.declared[id] {
		return fmt.Errorf("Duplicate user '%s' found", d.args[0]) //nolint:staticcheck // Redis's words
	}
	l.declared[id] = true
	l.s.Users = append(l.s.Users, User{d.origin, d.args[0], d.args[1:]})
	return nil
}

// withUsers returns lines changed to declare the users as they are. Those that differ move to
// the end, where they override included files. A deleted one that such a file declares stays
// there, disabled and with no permissions.
func (s *Settings) withUsers(lines []string, undeclared Undeclared) ([]string, error) {
	differing := func(lines []string) ([]User, error) {
		loaded, err := s.loadedFrom(lines)
		if err != nil {
			return nil, err
		}
		return undeclared(loaded.Users)
	}
	users, err := differing(lines)
	if err != nil {
		return nil, err
	}
	stale := map[string]bool{}
	for _, user := range users {
		stale[user.Name] = true
	}
	lines = slices.DeleteFunc(lines, func(line string) bool {
		words, _ := splitLine(line)
		return len(words) > 1 && strings.EqualFold(words[0], "user") && stale[words[1]]
	})
	users, err = differing(lines)
	for _, user := range users {
		if user.Rules == nil {
			user.Rules = []string{"off"}
		}
		lines = appendGenerated(lines, joinLine("user", append([]string{user.Name}, user.Rules...)))
	}
	return lines, err
}
