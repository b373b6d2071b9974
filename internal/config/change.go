package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// ErrUnknown reports a name that is not in the table.
var ErrUnknown = errors.New("unknown setting")

func lookup(name string) (*setting, error) {
	i := slices.IndexFunc(settings, func(row setting) bool { return strings.EqualFold(row.name, name) })
	if i < 0 {
		return nil, ErrUnknown
	}
	return &settings[i], nil
}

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
		case row.immutable:
			err = errors.New("can't set immutable config")
		default:
			err = row.field(&next).set(pair[1])
		}
		if err != nil {
			return pair[0], err
		}
	}
	l.current.Store(&next)
	return "", nil
}
