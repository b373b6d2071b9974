package filters

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/types/cuckoofilter"
	"github.com/bitloom/bitloom/pkg/cuckoo"
)

type cuckooSpec struct{ capacity, bucketSize, kicks, expansion int }

func sizedCuckoo(c *command.Call, capacity int) cuckooSpec {
	s := c.Settings()
	return cuckooSpec{capacity, s.CuckooBucketSize, s.CuckooKicks, s.CuckooExpansion}
}

// unsizedCuckoo is for a filter whose command gives no capacity. Under the default settings
// RedisBloom would grow it by equal tables, each of which adds as many false positives as the first.
func unsizedCuckoo(c *command.Call) cuckooSpec {
	const defaultCapacity = 1024
	s := sizedCuckoo(c, c.Settings().CuckooCapacity)
	if s.capacity == defaultCapacity && s.expansion == cuckoo.DefaultExpansion && !c.Replaying() {
		s.expansion = 2
	}
	return s
}

func (s cuckooSpec) build(c *command.Call) (cuckoofilter.Value, error) {
	f, err := cuckoo.New(s.capacity,
		cuckoo.BucketSize(s.bucketSize), cuckoo.Kicks(s.kicks), cuckoo.Expansion(s.expansion), cuckoo.Budget(c.Tx.Reserve))
	return cuckoofilter.Value{Filter: f}, err
}

func (s cuckooSpec) commands() (prefix string, reserveArgs []any) {
	return "CF.", []any{s.capacity, "BUCKETSIZE", s.bucketSize, "MAXITERATIONS", s.kicks, "EXPANSION", s.expansion}
}

func cuckooReserve(c *command.Call) error {
	if c.Args.Len()%2 != 0 {
		return c.ArityError()
	}
	key, s := c.Args.Key(), sizedCuckoo(c, parseInt(c, c.Args.Bytes(), "Bad capacity"))
	parseCuckooOption(c, "MAXITERATIONS", &s.kicks, 1, cuckoo.MaxKicks)
	parseCuckooOption(c, "BUCKETSIZE", &s.bucketSize, 1, cuckoo.MaxBucketSize)
	parseCuckooOption(c, "EXPANSION", &s.expansion, 0, cuckoo.MaxExpansion)
	checkRange(c, s.capacity, 2*s.bucketSize, maxCapacity, "Capacity must be in the range [2 * BUCKETSIZE, 1073741824]")
	if err := c.Args.Err(); err != nil {
		return err
	}
	return reserveFrom(c, key, s)
}

func parseCuckooOption(c *command.Call, name string, n *int, least, most int) {
	following, found := findOption(c, name)
	if !found {
		return
	}
	var text []byte
	if len(following) > 0 {
		text = following[0]
	}
	*n = parseInt(c, text, command.Error("Couldn't parse "+name))
	if *n < least || *n > most {
		c.Args.Fail(command.Errorf("%s: value must be in the range [%d, %d]", name, least, most))
	}
}
