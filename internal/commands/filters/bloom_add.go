package filters

import (
	"errors"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/bloomfilter"
	"github.com/bitloom/bitloom/pkg/bloom"
)

func bloomAdd(c *command.Call) error {
	key, items := c.Args.Key(), c.Args.Rest()
	f, created, err := open(c, key, new(defaultBloom(c)), anyFilter[bloomfilter.Value])
	if err != nil {
		return addToWindowed(c, key, items[0], err)
	}
	o := addToBloom(c, f, bloomHash(c, items[0]))
	announceAdds(c, key, created, items, o)
	o.reply(c)
	return nil
}

func bloomMAdd(c *command.Call) error {
	key := c.Args.Key()
	return addAllToBloom(c, key, new(defaultBloom(c)), c.Args.Rest())
}

func bloomInsert(c *command.Call) error {
	key, s := c.Args.Key(), defaultBloom(c)
	ifMissing := &s
	items, err := parseInsert(c, func(option []byte) {
		switch {
		case hasLetter(option, 0, 'c'):
			s.capacity = parseInt(c, optionValue(c), "Bad capacity")
			checkRange(c, s.capacity, 1, maxCapacity, "Bad capacity")
		case hasLetter(option, 0, 'e') && hasLetter(option, 1, 'r'):
			s.errorRate = parseErrorRate(c, optionValue(c), "Bad error rate", "Bad error rate")
		case hasLetter(option, 0, 'e'):
			s.expansion = parseInt(c, optionValue(c), "Bad expansion")
			checkRange(c, s.expansion, 0, bloom.MaxExpansion, "Bad expansion")
		case hasLetter(option, 0, 'n') && hasLetter(option, 2, 'c'):
			ifMissing = nil
		case hasLetter(option, 0, 'n'):
			s.nonScaling = true
		default:
			c.Args.Fail(errUnknownOption)
		}
	})
	if err != nil {
		return err
	}
	return addAllToBloom(c, key, ifMissing, items)
}

// addAllToBloom stops at the first item that finds the filter full, so its reply
// may be shorter than its items.
func addAllToBloom(c *command.Call, key keyspace.Key, ifMissing *bloomSpec, items [][]byte) error {
	f, created, err := open(c, key, ifMissing, anyFilter[bloomfilter.Value])
	if err != nil {
		return addAllToWindowed(c, key, items, err)
	}
	outcomes := make([]outcome, 0, usualBatch)
	wereNew, _ := f.AddEach(make([]bool, 0, usualBatch), items, c.Tx.Reserve)
	for _, isNew := range wereNew {
		outcomes = append(outcomes, outcomeOf(isNew))
	}
	for _, item := range items[len(outcomes):] { // from the first that was refused
		o := addToBloom(c, f, bloom.HashOf(item))
		outcomes = append(outcomes, o)
		if o == bloomFull {
			break
		}
	}
	announceAdds(c, key, created, items, outcomes...)
	c.Reply.Array(len(outcomes))
	for _, o := range outcomes {
		o.reply(c)
	}
	return nil
}

func addToBloom(c *command.Call, f bloomfilter.Value, h bloom.Hash) outcome {
	switch isNew, err := f.AddHash(h, c.Tx.Reserve); {
	case err == nil:
		return outcomeOf(isNew)
	case errors.Is(err, bloom.ErrFull):
		return bloomFull
	case errors.Is(err, bloom.ErrTooLarge):
		return bloomStuck
	}
	return noMemory
}
