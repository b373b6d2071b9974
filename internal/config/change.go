package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Parse reads a command line of the form --name value… --name value….
func Parse(args []string) (*Settings, error) {
	s := Default()
	for len(args) > 0 {
		name, isOption := strings.CutPrefix(args[0], "--")
		if !isOption {
			return nil, fmt.Errorf("%q: expected an option such as --port", args[0])
		}
		end := 1
		for end < len(args) && !strings.HasPrefix(args[end], "--") {
			end++
		}
		row, err := lookup(name)
		if err == nil {
			err = row.field(s).set(strings.Join(args[1:end], " "))
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", args[0], err)
		}
		args = args[end:]
	}
	return s, nil
}

// Live holds the settings of a running server.
type Live struct {
	current  atomic.Pointer[Settings]
	changing sync.Mutex
	appliers []func(*Settings) error
}

// NewLive starts from s.
func NewLive(s *Settings) *Live {
	l := new(Live)
	l.current.Store(s)
	return l
}

// Get returns the current settings.
func (l *Live) Get() *Settings { return l.current.Load() }

// Set applies all the pairs of name and value, or none and names the one at fault.
func (l *Live) Set(pairs ...string) (culprit string, err error) {
	l.changing.Lock()
	defer l.changing.Unlock()
	next := *l.Get()
	for pair := range slices.Chunk(pairs, 2) {
		row, err := lookup(pair[0])
		switch {
		case err != nil:
		case row.traits&(immutable|protected) != 0:
			err = errors.New("can't set immutable config")
		default:
			err = row.field(&next).set(pair[1])
		}
		if err != nil {
			return pair[0], err
		}
	}
	for i, apply := range l.appliers {
		if err := apply(&next); err != nil {
			for _, undo := range l.appliers[:i] {
				_ = undo(l.Get())
			}
			return pairs[0], err
		}
	}
	l.current.Store(&next)
	return "", nil
}

// OnChange has apply called inside every Set, with the new settings, before Get returns
// them. If it fails, nothing changes, and those before it are called with the old settings.
func (l *Live) OnChange(apply func(*Settings) error) {
	l.changing.Lock()
	defer l.changing.Unlock()
	l.appliers = append(l.appliers, apply)
}
