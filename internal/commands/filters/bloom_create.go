package filters

import (
	"errors"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/bloomfilter"
	"github.com/bitloom/bitloom/pkg/bloom"
)

const errUncreated command.Error = "ERR could not create filter"

type bloomSpec struct {
	capacity   int
	errorRate  float64
	expansion  int
	nonScaling bool
}

func defaultBloom(c *command.Call) bloomSpec {
	s := c.Settings()
	return bloomSpec{capacity: s.BloomCapacity, errorRate: s.BloomErrorRate, expansion: s.BloomExpansion}
}

func (s bloomSpec) build(c *command.Call) (bloomfilter.Value, error) {
	options := []bloom.Option{bloom.Expansion(s.expansion), bloom.Budget(c.Tx.Reserve)}
	if s.nonScaling {
		options = append(options, bloom.NonScaling())
	}
	f, err := bloom.New(s.capacity, s.errorRate, options...)
	if errors.Is(err, bloom.ErrTooLarge) {
		err = errUncreated
	}
	return bloomfilter.Value{Filter: f}, err
}

func (s bloomSpec) commands() (prefix string, reserveArgs []any) {
	switch {
	case !s.nonScaling || s.expansion == 0:
		reserveArgs = []any{s.errorRate, s.capacity, "EXPANSION", s.expansion}
	case s.expansion == bloom.DefaultExpansion:
		reserveArgs = []any{s.errorRate, s.capacity, "NONSCALING"}
	}
	// Only BF.INSERT gives a non-scaling filter another expansion, which dumps show.
	return "BF.", reserveArgs
}

// parseReserve reads the arguments of BF.RESERVE that come before its options.
func parseReserve(c *command.Call) (keyspace.Key, bloomSpec) {
	key, s := c.Args.Key(), defaultBloom(c)
	s.errorRate = parseErrorRate(c, c.Args.Bytes(), "ERR bad error rate", "ERR error rate must be in the range (0.000000, 1.000000)")
	s.capacity = parseInt(c, c.Args.Bytes(), "ERR bad capacity")
	checkRange(c, s.capacity, 1, maxCapacity, "ERR capacity must be in the range [1, 1073741824]")
	return key, s
}

func bloomReserve(c *command.Call) error {
	if asksForWindow(c.Args.All()) && !c.Replaying() { // a replayed one comes from a server that ignored the option
		return reserveWindowed(c)
	}
	if c.Args.Len() > 6 {
		return c.ArityError()
	}
	key, s := parseReserve(c)
	_, s.nonScaling = findOption(c, "NONSCALING")
	if s.nonScaling { // no setting may show in its dump, or the journal could not make it again
		s.expansion = bloom.DefaultExpansion
	}
	if following, found := findOption(c, "EXPANSION"); found && len(following) == 0 {
		c.Args.Fail(command.Error("ERR no expansion"))
	} else if found {
		s.expansion = parseInt(c, following[0], "ERR bad expansion")
		if s.nonScaling && s.expansion != 0 {
			c.Args.Fail(command.Error("Nonscaling filters cannot expand"))
		}
		checkRange(c, s.expansion, 0, bloom.MaxExpansion, "ERR expansion must be in the range [0, 32768]")
	}
	if err := c.Args.Err(); err != nil {
		return err
	}
	return reserveFrom(c, key, s)
}
