package command_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/keys"
	"github.com/bitloom/bitloom/internal/commands/migrate"
	"github.com/bitloom/bitloom/internal/commands/syntax"
	"github.com/bitloom/bitloom/internal/testutil/heaptest"
)

// streams places the keys of XREAD: the first half of what follows STREAMS.
var streams = command.Keys{Find: func(args [][]byte, _ command.KeyRange) (first, second command.KeyRange) {
	if at := slices.IndexFunc(args, func(arg []byte) bool { return command.IsWord(arg, "STREAMS") }) + 1; at > 0 {
		first = command.KeyRange{From: at, To: at + (len(args)-at)/2}
	}
	return first, second
}}

// filtered places `numkeys key [key ...] [FILTER key]`.
var filtered = command.Keys{First: 2, Step: 1, Counted: true, Find: func(args [][]byte, counted command.KeyRange) (first, second command.KeyRange) {
	if word, at := syntax.NextOption(args, counted.To, []syntax.Option{{Word: "FILTER", Values: 1}}); word != "" {
		second = command.KeyRange{From: at, To: at + 1}
	}
	return counted, second
}}

func TestEachShapeOfKeysIsWalkedWithoutAllocating(t *testing.T) {
	table := command.NewTable(keys.Family, migrate.Family)
	sort, migrate := table.Find([][]byte{[]byte("sort")}).Keys, table.Find([][]byte{[]byte("migrate")}).Keys
	for _, c := range []struct {
		keys command.Keys
		call string
		want []int
	}{
		{command.Keys{}, "PING a", nil},
		{command.OneKey, "SET a b", []int{1}},
		{command.TwoKeys, "COPY a b REPLACE", []int{1, 2}},
		{command.AllKeys, "DEL a b c", []int{1, 2, 3}},
		{command.AllButLast, "BLPOP a b 0", []int{1, 2}},
		{command.Keys{First: 1, Last: -1, Step: 2}, "MSET a 1 b 2", []int{1, 3}},
		{command.Keys{First: 1, Last: -1, Step: 1, Except: 2}, "BM.STORE a query b c", []int{1, 3, 4}},
		{command.Keys{First: 2, Step: 2, Counted: true}, "MSETEX 2 a 1 b 2 EX 1", []int{2, 4}},
		{command.Keys{First: 1, Step: 1, Except: 2, Counted: true}, "ZUNIONSTORE a 2 b c WEIGHTS 1 2", []int{1, 3, 4}},
		{streams, "XREAD COUNT 1 STREAMS a b 0 0", []int{4, 5}},
		{streams, "XREAD COUNT 1", nil},
		{filtered, "COUNT 2 a FILTER FILTER b", []int{2, 3, 5}},
		{filtered, "COUNT 1 a FILTER", []int{2}},
		{filtered, "COUNT 9223372036854775807 a b", []int{2, 3}},
		{filtered, "COUNT -1 a", nil},
		{sort, "SORT a BY STORE LIMIT 0 1", []int{1}},
		{sort, "SORT a STORE b store c", []int{1, 5}},
		{migrate, "MIGRATE host 1 a 0 0 AUTH KEYS COPY", []int{3}},
		{migrate, "MIGRATE host 1  0 0 AUTH2 KEYS KEYS KEYS a b", []int{10, 11}},
	} {
		args, found := bytes.Split([]byte(c.call), []byte(" ")), make([]int, 0, 4)
		walk := func() {
			found = found[:0]
			for i := range c.keys.Indexes(args) {
				found = append(found, i)
			}
		}
		walk()
		t.Run(c.call, func(t *testing.T) { assert.Zero(t, heaptest.Allocations(t, 10, walk)) })
		assert.True(t, slices.Equal(c.want, found), "%s: %v", c.call, found)
		if index, ok := c.keys.Single(); ok {
			assert.Equal(t, c.want, []int{index}, c.call)
		}
	}
}

func TestOnlyAKeyInAFixedPlaceIsSingle(t *testing.T) {
	_, ok := command.OneKey.Single()
	assert.True(t, ok)
	for _, k := range []command.Keys{{}, command.TwoKeys, streams, filtered, {First: 1, Last: 1, Step: 1, Find: streams.Find}} {
		_, ok := k.Single()
		assert.False(t, ok)
	}
}
