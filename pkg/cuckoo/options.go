package cuckoo

import "fmt"

// Defaults and limits, which are RedisBloom's.
const (
	DefaultBucketSize = 2
	DefaultKicks      = 20
	DefaultExpansion  = 1

	MaxBucketSize = 255
	MaxKicks      = 65535
	MaxExpansion  = 32768
)

// An Option changes how [New] makes a filter. A [Budget] is one too.
type Option interface{ apply(*settings) }

type setter func(*settings)

func (set setter) apply(s *settings) { set(s) }

type settings struct {
	bucketSize, kicks, expansion int
	budgets                      []Budget
}

func (s *settings) applyAll(options []Option) {
	for _, option := range options {
		if option != nil {
			option.apply(s)
		}
	}
}

func (s *settings) check() error {
	switch {
	case s.bucketSize < 1 || s.bucketSize > MaxBucketSize:
		return fmt.Errorf("%w: bucket size %d is not from 1 to %d", ErrParameter, s.bucketSize, MaxBucketSize)
	case s.kicks < 1 || s.kicks > MaxKicks:
		return fmt.Errorf("%w: kicks %d is not from 1 to %d", ErrParameter, s.kicks, MaxKicks)
	case s.expansion < 0 || s.expansion > MaxExpansion:
		return fmt.Errorf("%w: expansion %d is not from 0 to %d", ErrParameter, s.expansion, MaxExpansion)
	}
	return nil
}

// BucketSize gives each bucket n slots.
func BucketSize(n int) Option { return setter(func(s *settings) { s.bucketSize = n }) }

// Kicks lets an add move n fingerprints in search of room.
func Kicks(n int) Option { return setter(func(s *settings) { s.kicks = n }) }

// Expansion makes each new table n times as large as the one before, with n
// rounded up to a power of two. With zero, the filter never grows.
func Expansion(n int) Option { return setter(func(s *settings) { s.expansion = n }) }

// A Budget is an optional last argument for a program that limits its memory. It is
// asked before an allocation, and its error ends the call with nothing changed.
// It is not kept. A nil Budget allows everything.
type Budget func(bytes int) error

func (b Budget) apply(s *settings) { s.budgets = append(s.budgets, b) }
