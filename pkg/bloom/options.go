package bloom

// Defaults and limits, which are RedisBloom's.
const (
	DefaultExpansion = 2
	MaxExpansion     = 32768
	MaxErrorRate     = 0.25
)

// An Option changes how [New] makes a filter. A [Budget] is one too.
type Option interface{ apply(*settings) }

type setter func(*settings)

func (set setter) apply(s *settings) { set(s) }

type settings struct {
	expansion  int
	nonScaling bool
	budgets    []Budget
}

func (s *settings) applyAll(options []Option) {
	for _, option := range options {
		if option != nil {
			option.apply(s)
		}
	}
}

// Expansion gives each new link n times the capacity of the one before.
// Zero implies [NonScaling].
func Expansion(n int) Option { return setter(func(s *settings) { s.expansion = n }) }

// NonScaling makes a filter that refuses new items once it has taken its capacity.
func NonScaling() Option { return setter(func(s *settings) { s.nonScaling = true }) }

// A Budget is an optional last argument for a program that limits its memory. It is
// asked before an allocation, and its error ends the call with nothing changed.
// It is not kept. A nil Budget allows everything.
type Budget func(bytes int) error

func (b Budget) apply(s *settings) { s.budgets = append(s.budgets, b) }
