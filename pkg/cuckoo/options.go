package cuckoo

// Defaults and limits, which are RedisBloom's.
const (
	DefaultBucketSize = 2
	DefaultKicks      = 20
	DefaultExpansion  = 1

	MaxBucketSize = 255
	MaxKicks      = 65535
	MaxExpansion  = 32768
)

// An Option changes how [New] makes a filter.
type Option func(*settings)

type settings struct {
	bucketSize, kicks, expansion int
	admit                        func(bytes int) error
}

func (s settings) valid() bool {
	return s.bucketSize >= 1 && s.bucketSize <= MaxBucketSize &&
		s.kicks >= 1 && s.kicks <= MaxKicks &&
		s.expansion >= 0 && s.expansion <= MaxExpansion
}

// BucketSize gives each bucket n slots.
func BucketSize(n int) Option { return func(s *settings) { s.bucketSize = n } }

// Kicks lets an add move n fingerprints in search of room.
func Kicks(n int) Option { return func(s *settings) { s.kicks = n } }

// Expansion makes each new table n times as large as the one before, with n
// rounded up to a power of two. With zero, the filter never grows.
func Expansion(n int) Option { return func(s *settings) { s.expansion = n } }

// Admit makes New ask admit for the memory first, and give up with its error.
// The filter does not keep the function.
func Admit(admit func(bytes int) error) Option { return func(s *settings) { s.admit = admit } }
