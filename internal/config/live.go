package config

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Live holds the settings of a running server.
type Live struct {
	// Users, if set, lets Rewrite declare the ACL users as they are.
	Users Undeclared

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

// OnChange has apply called inside every Set, with the new settings, before Get returns
// them. If it fails, nothing changes, and those before it are called with the old settings.
func (l *Live) OnChange(apply func(*Settings) error) {
	l.changing.Lock()
	defer l.changing.Unlock()
	l.appliers = append(l.appliers, apply)
}

// Set applies all the pairs of name and value, or none and names the one at fault.
func (l *Live) Set(pairs ...string) (culprit string, err error) { return l.set(true, pairs) }

// SetForClient is Set under enable-protected-configs, for a client that is on this machine or not.
func (l *Live) SetForClient(local bool, pairs ...string) (culprit string, err error) {
	allowed := l.Get().protectedConfigs
	return l.set(allowed == "yes" || allowed == "local" && local, pairs)
}

func (l *Live) set(trusted bool, pairs []string) (culprit string, err error) {
	l.changing.Lock()
	defer l.changing.Unlock()
	next := *l.Get()
	if culprit, err := next.permit(trusted, pairs); err != nil {
		return culprit, err
	}
	for pair := range slices.Chunk(pairs, 2) {
		if err := lookup(pair[0]).set(&next, pair[1]); err != nil {
			return strings.ToLower(pair[0]), err
		}
	}
	if err := next.check(); err != nil {
		return strings.ToLower(pairs[0]), err
	}
	for i, apply := range l.appliers {
		if err := apply(&next); err != nil {
			for _, undo := range l.appliers[:i] {
				_ = undo(l.Get()) // it has accepted these before
			}
			return strings.ToLower(pairs[0]), err
		}
	}
	l.current.Store(&next)
	next.level.Set(next.LogLevel)
	return "", nil
}

// permit checks that the named settings may be set. Anyone may repeat the value of a
// protected one, which is how a renewed certificate is announced.
func (s *Settings) permit(trusted bool, pairs []string) (culprit string, err error) {
	seen := map[string]bool{}
	for pair := range slices.Chunk(pairs, 2) {
		name := strings.ToLower(pair[0])
		switch r := lookup(name); {
		case r == nil:
			return pair[0], ErrUnknown
		case r.is(immutable):
			return pair[0], errors.New("can't set immutable config")
		case r.is(protected) && !trusted && pair[1] != r.field(s).get():
			return pair[0], errors.New("can't set protected config")
		case seen[name]:
			return pair[0], errors.New("duplicate parameter")
		}
		seen[name] = true
	}
	return "", nil
}
