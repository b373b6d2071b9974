package sketches

import (
	"errors"
	"fmt"
	"math"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/number"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/cmsketch"
	"github.com/bitloom/bitloom/pkg/countmin"
)

const (
	errCountMinExists command.Error = "CMS: key already exists"
	errCountMinDepth  command.Error = "CMS: invalid depth"
)

func countMinByDim(c *command.Call) error {
	key := freeKey(c, errCountMinExists)
	width := c.Args.IntIn(1, math.MaxInt64, command.Error("CMS: invalid width"))
	depth := c.Args.IntIn(1, math.MaxInt64, errCountMinDepth)
	return createCountMin(c, key, int(width), int(depth))
}

func countMinByProb(c *command.Call) error {
	key := freeKey(c, errCountMinExists)
	width, depth := countmin.Dimensions(fraction(c, "CMS: invalid overestimation value"), fraction(c, "CMS: invalid prob value"))
	err := createCountMin(c, key, width, depth)
	if err == nil { // another machine might round a logarithm differently
		c.Tx.Journal([]byte("CMS.INITBYDIM"), key.Name, fmt.Append(nil, width), fmt.Append(nil, depth))
	}
	return err
}

// fraction reads a number between 0 and 1.
func fraction(c *command.Call, invalid command.Error) float64 {
	x, ok := number.ParseDouble(c.Args.Bytes())
	if !ok || x <= 0 || x >= 1 {
		c.Args.Fail(invalid)
	}
	return x
}

func createCountMin(c *command.Call, key keyspace.Key, width, depth int) error {
	if width < 1 || depth < 1 || width > math.MaxInt/depth {
		c.Args.Fail(command.Error("CMS: invalid init arguments"))
	}
	if err := c.Args.Err(); err != nil {
		return err
	}
	s, err := countmin.New(width, depth, c.Tx.Reserve)
	switch {
	case errors.Is(err, countmin.ErrDepth):
		return errCountMinDepth
	case errors.Is(err, countmin.ErrTooLarge):
		return command.Error("CMS: Insufficient memory to create the key")
	case err == nil:
		store(c, key, cmsketch.Value{Sketch: s})
	}
	return err
}

func countMinIncrBy(c *command.Call) error {
	key, pairs := c.Args.Key(), c.Args.Rest()
	if len(pairs)%2 != 0 {
		return c.ArityError()
	}
	s, err := countMins.edit(c, key)
	if err != nil {
		return err
	}
	for i := 1; i < len(pairs); i += 2 {
		if n, ok := resp.ParseInt(pairs[i]); !ok {
			return command.Error("CMS: Cannot parse number")
		} else if n < 0 {
			return command.Error("CMS: Number cannot be negative")
		}
	}
	c.Reply.Array(len(pairs) / 2)
	for i := 0; i < len(pairs); i += 2 {
		if count := s.Add(pairs[i], increment(pairs[i+1])); count == countmin.MaxCount {
			c.Reply.Error("CMS: INCRBY overflow")
		} else {
			c.Reply.Int(int(count))
		}
	}
	c.Tx.Changed(key, keyspace.NoEvent)
	return nil
}

func countMinQuery(c *command.Call) error {
	s, err := countMins.read(c, c.Args.Key())
	if err == nil {
		replyEach(c, s, func(s cmsketch.Value, item []byte) { c.Reply.Int(int(s.Count(item))) })
	}
	return err
}

func countMinMerge(c *command.Call) error {
	key := c.Args.Key()
	s, err := countMins.edit(c, key)
	if err != nil {
		return err
	}
	sources, err := mergeSources(c, s)
	if err != nil {
		return err
	}
	if s.Merge(sources...) != nil {
		return command.Error("CMS: MERGE overflow")
	}
	c.Tx.Changed(key, keyspace.NoEvent)
	c.Reply.OK()
	return nil
}

// mergeSources reads the arguments from numkeys on.
func mergeSources(c *command.Call, destination cmsketch.Value) ([]countmin.Source, error) {
	count := int(c.Args.IntIn(math.MinInt64, math.MaxInt64, command.Error("CMS: invalid numkeys")))
	rest := c.Args.All()[3:]
	weightsAt := indexOfWord(rest, "WEIGHTS")
	switch {
	case c.Args.Err() != nil:
		return nil, c.Args.Err()
	case count < 1:
		return nil, command.Error("CMS: Number of keys must be positive")
	case weightsAt < 0 && len(rest) != count:
		return nil, command.Error("CMS: wrong number of keys")
	case weightsAt >= 0 && (weightsAt != count || len(rest) != 2*count+1):
		return nil, command.Error("CMS: wrong number of keys/weights")
	}
	sources := make([]countmin.Source, count)
	for i := range sources {
		weight, ok := int64(1), true
		if weightsAt >= 0 {
			weight, ok = resp.ParseInt(rest[weightsAt+1+i])
		}
		if !ok {
			return nil, command.Error("CMS: invalid weight value")
		}
		s, err := countMins.read(c, c.Args.Key())
		if err != nil {
			return nil, err
		}
		if !destination.SameShape(s.Sketch) {
			return nil, command.Error("CMS: width/depth is not equal")
		}
		sources[i] = countmin.Source{Sketch: s.Sketch, Weight: weight}
	}
	return sources, nil
}

func countMinInfo(c *command.Call) error {
	s, err := countMins.read(c, c.Args.Key())
	if err != nil {
		return err
	}
	c.Reply.Map(3)
	replyField(c, "width", s.Width())
	replyField(c, "depth", s.Depth())
	replyField(c, "count", int(s.Total()))
	return nil
}
