package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bitloom/bitloom/pkg/bloom"
	"github.com/bitloom/bitloom/pkg/cuckoo"
)

// MaxFilterCapacity is the most that a setting or a command may ask of a new filter.
const MaxFilterCapacity = 1 << 30

// Filters is RedisBloom's settings. All but CuckooMaxTables are defaults for new filters.
type Filters struct {
	BloomErrorRate                float64
	BloomCapacity, BloomExpansion int

	CuckooCapacity, CuckooBucketSize int
	CuckooKicks, CuckooExpansion     int
	CuckooMaxTables                  int
}

var filterSection = section{"Filters", []row{
	{"bf-error-rate", "0.01", 0, func(s *Settings) field { return errorRate{&s.BloomErrorRate} },
		"A new Bloom filter's rate of false positives. More than 0.25 means 0.25."},
	{"bf-initial-size", "100", 0, func(s *Settings) field { return integer{&s.BloomCapacity, 1, MaxFilterCapacity} },
		"Its capacity."},
	{"bf-expansion-factor", "2", 0, func(s *Settings) field { return integer{&s.BloomExpansion, 0, bloom.MaxExpansion} },
		"How much larger each further link is, or 0 for a filter that does not grow."},
	{"cf-initial-size", "1024", 0, func(s *Settings) field { return integer{&s.CuckooCapacity, 2, MaxFilterCapacity} },
		"A new cuckoo filter's capacity, which is at least twice the bucket size."},
	{"cf-bucket-size", "2", 0, func(s *Settings) field { return integer{&s.CuckooBucketSize, 1, cuckoo.MaxBucketSize} },
		"The items in each of its buckets."},
	{"cf-max-iterations", "20", 0, func(s *Settings) field { return integer{&s.CuckooKicks, 1, cuckoo.MaxKicks} },
		"How many items it moves to make room before it grows."},
	{"cf-expansion-factor", "1", 0, func(s *Settings) field { return integer{&s.CuckooExpansion, 0, cuckoo.MaxExpansion} },
		"How much larger each further table is, or 0 for a filter that does not grow. " +
			"While this and `cf-initial-size` have their defaults, a filter that is given no capacity gets 2."},
	{"cf-max-expansions", "32", 0, func(s *Settings) field { return integer{&s.CuckooMaxTables, 1, 1 << 16} },
		"The number of tables at which any cuckoo filter takes no more items. More than 1024 means 1024."},
}}

// check comes after all changes, so that two settings can be raised in either order.
func (f *Filters) check() error {
	if f.CuckooCapacity < 2*f.CuckooBucketSize {
		return errors.New("cf-initial-size must be at least twice cf-bucket-size")
	}
	return nil
}

type errorRate struct{ p *float64 }

func (f errorRate) get() string   { return strconv.FormatFloat(*f.p, 'f', -1, 64) }
func (f errorRate) takes() string { return "a number between 0 and 1" }

func (f errorRate) set(value string) error {
	if rate, err := strconv.ParseFloat(value, 64); err == nil && rate > 0 && rate < 1 {
		*f.p = min(rate, bloom.MaxErrorRate)
		return nil
	}
	return errors.New("argument must be " + f.takes())
}

// moduleArguments are RedisBloom's older names for its settings.
var moduleArguments = map[string]string{
	"error_rate": "bf-error-rate", "initial_size": "bf-initial-size", "cf_max_expansions": "cf-max-expansions",
}

// setModuleArguments applies the pairs of name and value that follow RedisBloom's path.
func (s *Settings) setModuleArguments(args []string) error {
	if len(args) == 1 && args[0] == "" { // as RedisBloom allows
		return nil
	}
	for pair := range slices.Chunk(args, 2) {
		name := strings.ToLower(pair[0])
		name = cmp.Or(moduleArguments[name], name)
		if len(pair) < 2 || !slices.ContainsFunc(filterSection.rows, func(r row) bool { return r.name == name }) {
			return errors.New("RedisBloom's arguments are ERROR_RATE, INITIAL_SIZE, CF_MAX_EXPANSIONS and the bf-* and cf-* settings, each with a value")
		}
		if err := lookup(name).set(s, pair[1]); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}
