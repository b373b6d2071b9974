package sketches

import (
	"cmp"
	"errors"
	"math"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/number"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/topksketch"
	"github.com/bitloom/bitloom/pkg/topk"
)

const (
	maxIncrement = 100_000
	fewerItems   = "send fewer items at once"
	badIncrement = "TopK: increment must be an integer greater or equal to 0                            and smaller or equal to 100,000"

	errDecay command.Error = "TopK: invalid decay value. must be '<= 1' & '> 0'"
)

func topKReserve(c *command.Call) error {
	if n := c.Args.Len(); n != 2 && n != 5 {
		return c.ArityError()
	}
	key, shape := freeKey(c, "TopK: key already exists"), topk.Shape{Width: 8, Depth: 7, Decay: 0.9}
	shape.K = int(c.Args.IntIn(1, topk.MaxK, command.Error("TopK: invalid k")))
	if c.Args.More() {
		shape.Width = int(c.Args.IntIn(1, math.MaxUint32, command.Error("TopK: invalid width")))
		shape.Depth = int(c.Args.IntIn(1, topk.MaxDepth, command.Error("TopK: invalid depth")))
		var ok bool
		if shape.Decay, ok = number.ParseDouble(c.Args.Bytes()); !ok {
			c.Args.Fail(errDecay)
		}
	}
	if err := c.Args.Err(); err != nil {
		return err
	}
	s, err := topk.New(shape, c.Tx.Reserve)
	switch {
	case errors.Is(err, topk.ErrDecay):
		return errDecay
	case errors.Is(err, topk.ErrTooLarge):
		return command.Error("ERR Insufficient memory to create topk data structure")
	case err == nil:
		store(c, key, topksketch.Value{Sketch: s})
	}
	return err
}

func topKAdd(c *command.Call) error {
	key, items := c.Args.Key(), c.Args.Rest()
	s, err := editTopK(c, key, items)
	if err == nil {
		err = limitSearches(c, s, len(items))
	}
	if err != nil {
		return err
	}
	c.Reply.Array(len(items))
	for _, item := range items {
		addAndReply(c, s, item, 1)
	}
	c.Tx.Changed(key, keyspace.NoEvent)
	return nil
}

func topKIncrBy(c *command.Call) error {
	key, pairs := c.Args.Key(), c.Args.Rest()
	if len(pairs)%2 != 0 {
		return c.ArityError()
	}
	s, err := editTopK(c, key, pairs)
	if err == nil {
		err = cmp.Or(limitSearches(c, s, len(pairs)/2), limitDecay(c, s.Shape(), pairs))
	}
	if err != nil {
		return err
	}
	c.Reply.Array(len(pairs) / 2)
	for i := 1; i < len(pairs); i += 2 {
		if n, ok := resp.ParseInt(pairs[i]); !ok || n < 0 || n > maxIncrement {
			// RedisBloom keeps the earlier items, and leaves its array unfinished.
			for range len(pairs) / 2 {
				c.Reply.Error(badIncrement)
			}
			return nil
		}
	}
	for i := 0; i < len(pairs); i += 2 {
		addAndReply(c, s, pairs[i], uint32(increment(pairs[i+1])))
	}
	c.Tx.Changed(key, keyspace.NoEvent)
	return nil
}

// limitSearches refuses too many items for a long list of leaders, which each may go through.
func limitSearches(c *command.Call, s topksketch.Value, items int) error {
	const leadersPerStep = 64
	return c.LimitWork(items*s.Shape().K/leadersPerStep, items*command.UsualPasses, fewerItems)
}

// limitDecay refuses increments that could need too many random draws. A draw takes
// one from a count, and only counts below about ln(maxIncrement) / (1 − decay) give way.
func limitDecay(c *command.Call, shape topk.Shape, pairs [][]byte) error {
	const logMaxIncrement, usualDraws = 12, 2048
	perCell, draws := uint64(1), 0 // a decay of 1 needs no random numbers
	if shape.Decay < 1 {
		perCell = uint64(min(logMaxIncrement/(1-shape.Decay), topk.MaxDraws))
	}
	for i := 1; i < len(pairs); i += 2 {
		draws += shape.Depth * int(min(increment(pairs[i]), perCell))
	}
	return c.LimitWork(draws, len(pairs)/2*usualDraws, fewerItems)
}

// editTopK returns a sketch once there is room for it to keep a copy of every argument.
func editTopK(c *command.Call, key keyspace.Key, args [][]byte) (topksketch.Value, error) {
	s, err := topKs.edit(c, key)
	if err != nil {
		return s, err
	}
	length := 0
	for _, arg := range args {
		length += len(arg)
	}
	return s, c.Tx.Reserve(length)
}

func addAndReply(c *command.Call, s topksketch.Value, item []byte, n uint32) {
	if expelled, ok := s.Add(item, n); ok {
		c.Reply.Bulk(expelled)
	} else {
		c.Reply.Null()
	}
}

// askTopK is a whole command that gives one answer about each item.
func askTopK(c *command.Call, answer func(s topksketch.Value, item []byte)) error {
	s, err := topKs.read(c, c.Args.Key())
	if err == nil {
		err = limitSearches(c, s, c.Args.Len())
	}
	if err == nil {
		replyEach(c, s, answer)
	}
	return err
}

func topKQuery(c *command.Call) error {
	return askTopK(c, func(s topksketch.Value, item []byte) { c.Reply.Bool(s.Contains(item)) })
}

func topKCount(c *command.Call) error {
	return askTopK(c, func(s topksketch.Value, item []byte) { c.Reply.Int(int(s.Count(item))) })
}

func topKList(c *command.Call) error {
	const option = "WITHCOUNT" // RedisBloom takes any beginning of it
	key, rest := c.Args.Key(), c.Args.Rest()
	withCount := len(rest) == 1
	if len(rest) > 1 {
		return c.ArityError()
	}
	if withCount && !command.IsWord(rest[0], option[:min(len(option), len(rest[0]))]) {
		return command.Error("WITHCOUNT keyword expected")
	}
	s, err := topKs.read(c, key)
	if err != nil {
		return err
	}
	list := s.List()
	c.Reply.Array(len(list) * (1 + len(rest)))
	for _, e := range list {
		if c.Reply.Bulk(e.Item); withCount {
			c.Reply.Int(int(e.Count))
		}
	}
	return nil
}

func topKInfo(c *command.Call) error {
	s, err := topKs.read(c, c.Args.Key())
	if err != nil {
		return err
	}
	shape := s.Shape()
	c.Reply.Map(4)
	replyField(c, "k", shape.K)
	replyField(c, "width", shape.Width)
	replyField(c, "depth", shape.Depth)
	c.Reply.Status("decay")
	c.Reply.Double(shape.Decay)
	return nil
}
