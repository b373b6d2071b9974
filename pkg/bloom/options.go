package bloom

// Defaults and limits, which are RedisBloom's.
const (
	DefaultExpansion = 2
	MaxExpansion     = 32768
	MaxErrorRate     = 0.25
)

// An Option changes how [New] makes a filter.
type Option func(*settings)

type settings struct {
	expansion  int
	nonScaling bool
	admit      func(bytes int) error
}

// Expansion gives each new link n times the capacity of the one before.
// Zero implies [NonScaling].
func Expansion(n int) Option { return func(s *settings) { s.expansion = n } }

// NonScaling makes a filter that refuses new items once it has taken its capacity.
func NonScaling() Option { return func(s *settings) { s.nonScaling = true } }

// Admit makes New ask admit for the memory first, and give up with its error.
// The filter does not keep the function.
func Admit(admit func(bytes int) error) Option { return func(s *settings) { s.admit = admit } }
