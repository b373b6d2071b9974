package hyperloglog

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/keys"
	"github.com/bitloom/bitloom/internal/commands/strs"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/pkg/hll"
)

const staleDenseHeader = "HYLL\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x80"

type client struct {
	*dispatch.Session
	settings *config.Live
}

func newClient() client {
	table := command.NewTable(Family, strs.Family, keys.Family, dispatch.Transactions)
	store := keyspace.New(keyspace.Options{Databases: 1, Budget: memory.NewBudget(1 << 30)})
	settings := config.NewLive(config.Default())
	return client{dispatch.NewSession(table, store, settings), settings}
}

func words(line string) [][]byte { return bytes.Split([]byte(line), []byte(" ")) }

// do runs commands as one pipeline and returns the lines of the replies, joined by spaces.
func (c client) do(lines ...string) string {
	var commands [][][]byte
	for _, line := range lines {
		commands = append(commands, words(line))
	}
	c.Run(commands)
	return strings.TrimSpace(strings.ReplaceAll(string(c.Reply.Take()), "\r\n", " "))
}

func TestSketchesAreAddedToCountedAndMerged(t *testing.T) {
	c := newClient()
	assert.Equal(t, ":1 :0 :0", c.do("PFADD empty", "PFADD empty", "PFCOUNT empty"))
	assert.Equal(t, ":1 :0 :1", c.do("PFADD a ant bee", "PFADD a bee", "PFADD b bee cat"))
	assert.Equal(t, ":2 :3 :0 :0", c.do("PFCOUNT a", "PFCOUNT a none b", "PFCOUNT none", "EXISTS none"))
	assert.Equal(t, "+OK :3 +sparse", c.do("PFMERGE a b none", "PFCOUNT a", "PFDEBUG ENCODING a"))
	assert.Equal(t, ":1 +OK :2 +dense", c.do("PFDEBUG TODENSE b", "PFMERGE new b", "PFCOUNT new", "PFDEBUG ENCODING new"))
}

func TestAStringBecomesASketchAndKeepsItsExpiry(t *testing.T) {
	c, sketch := newClient(), hll.New()
	sketch.Add([]byte("ant"))
	c.do("SET a " + string(sketch.AppendBytes(nil)) + " EXAT 4000000000")
	assert.Equal(t, ":0 :1 :2 :4000000000", c.do("PFADD a ant", "PFADD a bee", "PFCOUNT a", "EXPIRETIME a"))
}

func TestABadValueIsRefusedAndNothingChanges(t *testing.T) {
	sparse := string(hll.New().AppendBytes(nil))
	for bad, want := range map[string]command.Error{
		"plain": errNotSketch,
		staleDenseHeader + strings.Repeat("\x00", 100_000): errNotSketch,
		staleDenseHeader + strings.Repeat("\xff", 12_288):  errCorrupt,
		sparse + "\x00":                          errCorrupt,
		sparse + strings.Repeat("\x00", 100_000): errCorrupt,
	} {
		c := newClient()
		c.do("SET bad "+bad, "PFADD good ant")
		before := c.do("GET bad", "GET good", "EXISTS new")
		for _, line := range []string{
			"PFADD bad x", "PFCOUNT bad", "PFCOUNT good bad", "PFMERGE bad good", "PFMERGE new good bad", "PFDEBUG GETREG bad",
		} {
			assert.Equal(t, "-"+string(want), c.do(line), line)
		}
		assert.Equal(t, before, c.do("GET bad", "GET good", "EXISTS new"))
	}
}

func TestAnEstimateThatOverflowsIsRefused(t *testing.T) {
	c := newClient()
	c.do("SET full " + staleDenseHeader + strings.Repeat("\xf3\x3c\xcf", hll.Registers/4)) // every register is 51
	assert.Equal(t, "+dense", c.do("PFDEBUG ENCODING full"))
	assert.Equal(t, "-"+string(errCorrupt), c.do("PFCOUNT full"))
	assert.Equal(t, "-"+string(errCorrupt), c.do("PFCOUNT full none"))
}

func TestACachedEstimateIsServedBeforeTheRunsAreChecked(t *testing.T) {
	c := newClient()
	c.do("PFADD a ant", "PFCOUNT a", "APPEND a junk")
	assert.Equal(t, ":1 -"+string(errCorrupt), c.do("PFCOUNT a", "PFCOUNT a none"))
}

func TestOnlyAChangeOfTheStringAbortsAWatcher(t *testing.T) {
	for line, aborts := range map[string]bool{
		"PFADD counted ant":       false,
		"PFADD counted bee":       true,
		"PFCOUNT counted":         false,
		"PFCOUNT stale":           true,
		"PFCOUNT stale counted":   false,
		"PFMERGE counted":         true,
		"PFMERGE other stale":     false,
		"PFDEBUG TODENSE counted": false,
	} {
		c := newClient()
		c.do("PFADD counted ant", "PFCOUNT counted", "PFADD stale ant", "WATCH counted stale", line)
		assert.Equal(t, aborts, c.do("MULTI", "EXEC") == "+OK *-1", line)
	}
}

func TestTheSparseLimitAppliesToExistingKeys(t *testing.T) {
	c := newClient()
	assert.Equal(t, ":1 +sparse", c.do("PFADD a ant bee cat", "PFDEBUG ENCODING a"))
	_, err := c.settings.Set("hll-sparse-max-bytes", "20")
	require.NoError(t, err)
	assert.Equal(t, ":1 +dense", c.do("PFADD a doe", "PFDEBUG ENCODING a"))
}

func TestDebuggingShowsRunsAndRegisters(t *testing.T) {
	c := newClient()
	assert.Equal(t, "-ERR The specified key does not exist", c.do("PFDEBUG DECODE a"))
	assert.Equal(t, ":1 $20 Z:12711 v:2,1 Z:3672", c.do("PFADD a a", "PFDEBUG decode a"))
	assert.Equal(t, "-ERR Unknown PFDEBUG subcommand 'x'", c.do("PFDEBUG x a"))
	assert.Equal(t, "*16384"+strings.Repeat(" :0", 12711)+" :2"+strings.Repeat(" :0", 3672), c.do("PFDEBUG GETREG a"))
	assert.Equal(t, ":0 -ERR HLL encoding is not sparse", c.do("PFDEBUG TODENSE a", "PFDEBUG DECODE a"))
}

func TestTheSelfTestPassesAndCanFail(t *testing.T) {
	assert.Equal(t, "+OK", newClient().do("PFSELFTEST"))
	one := hll.New()
	one.Add([]byte("ant"))
	require.ErrorContains(t, checkSketches(one, hll.New(), 1), "disagree")
	require.ErrorContains(t, checkSketches(one, one, 100), "far off")
}

func TestAddingAndCountingDoNotAllocate(t *testing.T) {
	c := newClient()
	c.do("PFADD a", "PFDEBUG TODENSE a")
	commands := [][][]byte{words("PFADD a x"), words("PFCOUNT a")}
	assert.Zero(t, heaptest.Allocations(t, 100, func() {
		commands[0][2][0]++
		c.Run(commands)
		c.Reply.Take()
	}))
}
