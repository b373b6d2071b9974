package bitmaps

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/strs"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/testutil/heaptest"
)

func newSession(machine int64) *dispatch.Session {
	store := keyspace.New(keyspace.Options{Databases: 1, Budget: memory.NewBudget(machine)})
	return dispatch.NewSession(command.NewTable(Family, strs.Family, dispatch.Transactions), store, config.NewLive(config.Default()))
}

// pipeline splits commands at semicolons, and their arguments at spaces.
func pipeline(script string) (commands [][][]byte) {
	for line := range strings.SplitSeq(script, ";") {
		commands = append(commands, bytes.Fields([]byte(line)))
	}
	return commands
}

// run returns the replies to script, with spaces for line ends.
func run(s *dispatch.Session, script string) string {
	s.Run(pipeline(script))
	return strings.Join(strings.Fields(string(s.Reply.Take())), " ")
}

func TestRepliesAreThoseOfRedis(t *testing.T) {
	for script, want := range map[string]string{
		"SETBIT k 9 1; SETBIT k 9 0; GETBIT k 9; GETBIT k 99; STRLEN k":                ":0 :1 :0 :0 :2",
		"SETBIT k 4294967295 1; BITCOUNT k; BITPOS k 1; BITCOUNT k 0 -2":               ":0 :1 :4294967295 :0",
		"SET k foobar; BITCOUNT k; BITCOUNT k 1 1; BITCOUNT k 5 30 BIT":                "+OK :26 :6 :17",
		"SET k a; BITCOUNT k -4 -5; BITPOS k 1 -4 -5; BITPOS k 1 3 6 BIT":              "+OK :0 :1 :-1",
		"SET k \xff; BITPOS k 0; BITPOS k 0 0; BITPOS k 0 0 -1; BITPOS k 0 1":          "+OK :8 :8 :-1 :-1",
		"BITPOS k 0 5 9; BITPOS k 1; BITFIELD k; BITFIELD_RO k GET i9 300":             ":0 :-1 *0 *1 :0",
		"BITFIELD k SET u8 #1 200 GET i8 8 INCRBY u8 8 100":                            "*3 :0 :-56 :44",
		"BITFIELD k OVERFLOW FAIL INCRBY u2 16 9; STRLEN k":                            "*1 $-1 :3",
		"BITFIELD k OVERFLOW SAT SET u8 0 -1 SET u8 0 0":                               "*2 :0 :255",
		"BITFIELD k OVERFLOW SAT SET i8 0 -9223372036854775681 GET i8 0":               "*2 :0 :127",
		"BITFIELD k OVERFLOW SAT SET i8 0 -9223372036854775680 GET i8 0":               "*2 :0 :-128",
		"BITFIELD k SET i64 4294967295 -1; STRLEN k; BITCOUNT k":                       "*1 :0 :536870920 :64",
		"SET a 13; SET b 2; BITOP OR a a b none; GET a; BITOP ONE c a b b; BITCOUNT c": "+OK +OK :2 $2 33 :2 :5",
		"SET k v; BITOP NOT k none; GET k":                                             "+OK :0 $-1",
	} {
		assert.Equal(t, want, run(newSession(1<<30), script), script)
	}
}

func TestBadArgumentsGetTheFirstErrorOfRedisAndCreateNothing(t *testing.T) {
	for script, want := range map[string]command.Error{
		"SETBIT k 4294967296 2":                command.ErrBitOffset,
		"SETBIT k 0 2":                         errNotBit,
		"GETBIT k -1":                          command.ErrBitOffset,
		"BITCOUNT k x":                         command.ErrSyntax,
		"BITCOUNT k x 1 WORD":                  command.ErrNotInteger,
		"BITPOS k 2 x":                         "ERR The bit argument must be 1 or 0.",
		"BITPOS k 1 0 x WORD":                  command.ErrSyntax,
		"BITPOS k 1 0 BIT":                     command.ErrNotInteger,
		"BITPOS k 1 x 1 BIT more":              command.ErrSyntax,
		"BITFIELD k SET u8 0 1 GET u64 0":      errFieldType,
		"BITFIELD k SET u8 0 1 GET u99":        command.ErrSyntax,
		"BITFIELD k SET u8 #536870912 x":       command.ErrBitOffset,
		"BITFIELD k SET u8 0 1 OVERFLOW NEVER": "ERR Invalid OVERFLOW type specified",
		"BITFIELD_RO k SET u8 0 1":             "ERR BITFIELD_RO only supports the GET subcommand",
		"BITOP NAND k a":                       command.ErrSyntax,
		"BITOP not k a b":                      "ERR BITOP NOT must be called with a single source key.",
		"BITOP diff1 k a":                      "ERR BITOP DIFF1 must be called with at least two source keys.",
	} {
		assert.Equal(t, "-"+string(want)+" $-1", run(newSession(1<<30), script+"; GET k"), script)
	}
}

func TestOnlyARealChangeBreaksAWatch(t *testing.T) {
	for script, changes := range map[string]bool{
		"SETBIT k 1 1":                         false,
		"SETBIT k 0 1":                         true,
		"SETBIT k 8 0":                         true,
		"BITFIELD k SET u8 0 97 INCRBY u8 0 0": false,
		"BITFIELD k INCRBY u8 0 1":             true,
		"BITFIELD k OVERFLOW FAIL SET u1 8 2":  true, // it grows the string
		"BITOP OR other k":                     false,
		"BITOP OR k k":                         true,
		"BITOP OR k none":                      true,
	} {
		s := newSession(1 << 30)
		run(s, "SET k a; WATCH k;"+script)
		assert.Equal(t, changes, run(s, "MULTI; EXEC") == "+OK *-1", script)
	}
}

func TestALargeBitOpSeesItsSourcesAsTheyWere(t *testing.T) {
	s := newSession(1 << 30)
	run(s, "SETBIT a 90000000 1; SETBIT b 7 1")
	run(s, "MULTI; BITOP OR c a b a; SETBIT a 8 1; BITOP XOR a a c; SETBIT b 9 1; EXEC")
	assert.Equal(t, ":2 :2 :7 :11250001", run(s, "BITCOUNT c; BITCOUNT a; BITPOS a 1; STRLEN c"))
}

func TestTinySourcesAreCopiedWithoutAnAllocationForEach(t *testing.T) {
	s, keys := newSession(1<<30), ""
	for i := range 200 {
		run(s, fmt.Sprintf("SETBIT k%d %d 1", i, i))
		keys += fmt.Sprintf(" k%d", i)
	}
	run(s, "SETBIT longer 999 1")
	assert.Equal(t, ":125 :199 :0", run(s, "BITOP XOR k0 k0 longer k7"+keys+"; BITCOUNT k0; GETBIT k0 7"))
	run(s, "SET k0 x")
	commands := pipeline("BITOP OR all" + keys)
	assert.Less(t, heaptest.Allocations(t, 10, func() {
		s.Run(commands)
		s.Reply.Take()
	}), 20)
}

func TestMentionsCountAlikeWhetherTheyAreCopiedOrCloned(t *testing.T) {
	for length, copied := range map[int]int{1: maxCopies, maxShort: maxCopiedBytes / maxShort} {
		s := newSession(1 << 30)
		run(s, "SET a "+strings.Repeat("a", length)+"; SET b b")
		for mentions := copied - 1; mentions < copied+6; mentions++ {
			sources := strings.Repeat(" a", mentions) + " b"
			run(s, "BITOP XOR odd"+sources+"; BITOP ONE once"+sources)
			assert.Equal(t, []string{":3 :1", ":2 :1"}[mentions%2], run(s, "BITCOUNT odd 0 0; BITCOUNT once"), "%d mentions", mentions)
		}
	}
}

func TestACommandThatWouldNotFitInMemoryChangesNothing(t *testing.T) {
	s := newSession(128 << 20)
	var fields strings.Builder
	for chunk := range 1 << 16 {
		fmt.Fprintf(&fields, " SET u1 %d 1", chunk<<16)
		if chunk%1024 == 1023 {
			require.NotContains(t, run(s, "BITFIELD spread"+fields.String()), "OOM")
			fields.Reset()
		}
	}
	refused := "-" + string(command.ErrOOM) + " $-1"
	assert.Equal(t, refused, run(s, "BITOP NOT k spread; GET k"))
	assert.Equal(t, refused, run(s, "BITFIELD k"+strings.Repeat(" SET u1 4000000000 1", 1<<16)+"; GET k"))
}

func TestAddingToAFieldAgreesWithExactArithmetic(t *testing.T) {
	for _, kind := range []string{"u1", "u8", "u63", "i1", "i8", "i63", "i64"} {
		f, err := parseField([]byte(kind), []byte("0"))
		require.NoError(t, err)
		least, most := f.limits()
		modulus := new(big.Int).Lsh(big.NewInt(1), uint(f.width))
		for _, old := range []int64{least, 0, most} {
			for _, increment := range []int64{math.MinInt64, least, -1, 0, 1, most, math.MaxInt64} {
				sum := new(big.Int).Add(big.NewInt(old), big.NewInt(increment))
				wrapped := new(big.Int).Sub(sum, big.NewInt(least))
				want := result{wrapped: wrapped.Mod(wrapped, modulus).Add(wrapped, big.NewInt(least)).Int64()}
				if sum.Cmp(big.NewInt(most)) > 0 {
					want.saturated, want.overflowed = most, true
				} else if sum.Cmp(big.NewInt(least)) < 0 {
					want.saturated, want.overflowed = least, true
				}
				assert.Equal(t, want, f.add(old, increment), "%s: %d + %d", kind, old, increment)
			}
		}
	}
}

func TestCommandsOnExistingBitsDoNotAllocate(t *testing.T) {
	for _, length := range []int{4, 100_000} {
		s := newSession(1 << 30)
		run(s, "SET k "+strings.Repeat("x", length))
		commands := pipeline("SETBIT k 9 0; SETBIT k 9 1; GETBIT k 9; BITCOUNT k 1 2; BITPOS k 1;" +
			"BITFIELD k OVERFLOW WRAP INCRBY u4 #1 1 GET i9 3")
		assert.Zero(t, heaptest.Allocations(t, 100, func() {
			s.Run(commands)
			s.Reply.Take()
		}))
	}
}
