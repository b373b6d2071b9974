package tools

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

// A couple is the two servers that verify compares.
type couple struct{ a, b desk }

func newCouple(t *testing.T) couple {
	t.Helper()
	t.Parallel()
	return couple{newDesk(t), newDesk(t)}
}

// script runs commands, one a line.
func (d desk) script(commands string) {
	d.t.Helper()
	for line := range strings.Lines(strings.TrimSpace(commands)) {
		d.must(strings.Fields(line)...)
	}
}

func (c couple) both(commands string) {
	c.a.t.Helper()
	c.a.script(commands)
	c.b.script(commands)
}

// verify returns the lines about keys and the summary, having checked that the exit status suits them.
func (c couple) verify(args ...string) (findings []string, summary string) {
	t := c.a.t
	t.Helper()
	stdout, stderr, err := bitloom(t, append([]string{
		"verify", "--url", "redis://" + c.a.addr, "--against", "redis://" + c.b.addr, "--wait", "20ms",
	}, args...)...)
	lines := strings.Split(strings.TrimSpace(stdout), "\n")
	require.GreaterOrEqual(t, len(lines), 2, stderr)
	findings = lines[1 : len(lines)-1]
	switch {
	case strings.Contains(stdout, "\ndifferent "):
		require.EqualError(t, err, "exit status 1", stdout+stderr)
	case len(findings) > 0:
		require.EqualError(t, err, "exit status 3", stdout+stderr)
	default:
		require.NoError(t, err, stdout+stderr)
	}
	return findings, lines[len(lines)-1]
}

func (c couple) finds(want ...string) {
	c.a.t.Helper()
	findings, _ := c.verify()
	assert.ElementsMatch(c.a.t, want, findings)
}

// numbered spells a pattern for each number below n.
func numbered(pattern string, n int) string {
	var words strings.Builder
	for i := range n {
		words.WriteString(" " + strings.ReplaceAll(pattern, "#", strconv.Itoa(i)))
	}
	return words.String()
}

// A plant is a key that both servers get, a change to it on B, and what verify must then say.
type plant struct{ key, setup, change, finding string }

var corePlants = []plant{
	{"登录:甲", "SET @ secret", "SET @ 秘密", "the value differs"},
	{"day", "BITFIELD @ SET u8 0 112", "BITFIELD @ SET u16 0 12543", "1 id only on A (1) and 8 ids only on B (8, 9, 10, 11, 12, ...)"},
	{"padded", "SET @ x", "APPEND @ \x00", "the value differs"},
	{"tail", "SETRANGE @ 256 x", "SETRANGE @ 256 y", "0 ids only on A and 1 id only on B (2055)"},
	{"lost", "SET @ x", "DEL @", "only on A"},
	{"retyped", "SET @ x", "DEL @\nSADD @ x", "the type is string on A and set on B"},
	{"kept", "SET @ x PXAT 4102444800000", "PERSIST @", "the key expires at 2100-01-01T00:00:00.000Z on A and never on B"},
	{"sparse", "SETBIT @ 7 1\nSETBIT @ 400000000 1", "SETBIT @ 7 0\nSETBIT @ 200000000 1\nSETBIT @ 400000001 1",
		"1 id only on A (7) and 2 ids only on B (200000000, 400000001)"},
	{"moved", "SETBIT @ 1000000 1", "SETBIT @ 1000000 0\nSETBIT @ 1000001 1", "1 id only on A (1000000) and 1 id only on B (1000001)"},
	{"zeros", "SETBIT @ 1000000 0", "SETBIT @ 2000000 0", "the length is 125001 on A and 250001 on B"},
	{"visitors", "PFADD @ a b c", "PFADD @ d", "the value differs"},
	{"hash", "HSET @" + numbered("f# v#", 2000), "HSET @ f1234 other", `field "f1234" differs`},
	{"wider", "HSET @ f v", "HSET @ g v", `field "g" is only on B`},
	{"timed", "HSET @ f v g v\nHPEXPIREAT @ 4102444800000 FIELDS 1 f", "HPEXPIREAT @ 4102444800001 FIELDS 1 f",
		`field "f" expires at 2100-01-01T00:00:00.000Z on A and at 2100-01-01T00:00:00.001Z on B`},
	{"set", "SADD @" + numbered("#", 2000), "SREM @ 77", `member "77" is only on A`},
	{"queue", "RPUSH @" + numbered("e#", 40000), "LSET @ 39000 other", "the value within elements 38912 to 39039 differs"},
	{"joined", "RPUSH @ ab c", "LSET @ 0 a\nLSET @ 1 bc", "the value within elements 0 to 127 differs"},
	{"ranks", "ZADD @" + numbered("#.1 m#", 1000), "ZADD @ 5.1000001 m5", `member "m5" differs`},
}

var modulePlants = []plant{
	{"bloom", "BF.MADD @" + numbered("#", 500), "BF.MADD @ a b c", "the value differs"},
	{"bits", "BF.ADD @ x", "DEL @\nBF.ADD @ y", "the value differs"},
	{"cuckoo", "CF.RESERVE @ 1000\nCF.ADD @ x", "CF.DEL @ x\nCF.ADD @ y", "the value differs"},
	{"unused", "CF.RESERVE @ 1000", "DEL @\nCF.RESERVE @ 9000", "the value differs"},
	{"counts", "CMS.INITBYDIM @ 2000 4\nCMS.INCRBY @ x 2", "DEL @\nCMS.INITBYDIM @ 2000 4\nCMS.INCRBY @ y 2", "the value differs"},
	{"top", "TOPK.RESERVE @ 3 500 4 0.9\nTOPK.ADD @ x y x", "TOPK.ADD @ y", "the value differs"},
	{"digest", "TDIGEST.CREATE @\nTDIGEST.ADD @ 1 4 9", "TDIGEST.RESET @\nTDIGEST.ADD @ 1 5 9", "the value differs"},
}

// findsOnlyWhatIsPlanted expects no finding before the changes, and one for each after them.
func (c couple) findsOnlyWhatIsPlanted(plants []plant) {
	c.a.t.Helper()
	for _, p := range plants {
		c.both(strings.ReplaceAll(p.setup, "@", p.key))
	}
	_, summary := c.verify()
	assert.Equal(c.a.t, fmt.Sprintf("%d keys: %[1]d same, 0 different, 0 unsettled, 0 unchecked", len(plants)), summary)
	var want []string
	for _, p := range plants {
		c.b.script(strings.ReplaceAll(p.change, "@", p.key))
		want = append(want, `different db0 "`+p.key+`": `+p.finding)
	}
	c.finds(want...)
}

func TestVerifyFindsADifferenceInEveryType(t *testing.T) {
	dictionary := plant{"ids", "ID.ASSIGN @" + numbered("u#", 300), "DEL @\nID.ASSIGN @" + numbered("u#", 298) + " u299 u298",
		"the value within elements 256 to 383 differs"}
	forgotten := plant{"ids-forgotten", "ID.ASSIGN @ ann bob cat\nID.FORGET @ ann", "ID.FORGET @ bob", "the value within elements 0 to 127 differs"}
	newCouple(t).findsOnlyWhatIsPlanted(append(append([]plant{dictionary, forgotten}, corePlants...), modulePlants...))
}

func TestVerifyTellsAForgottenIDFromAnEmptyOne(t *testing.T) {
	c := newCouple(t)
	c.a.must("ID.ASSIGN", "ids", "")
	c.b.script("ID.ASSIGN ids ann\nID.FORGET ids ann")
	c.finds(`different db0 "ids": the value within elements 0 to 127 differs`)
}

func TestVerifyFindsTheFewKeysThatOneServerLacks(t *testing.T) {
	c := newCouple(t)
	c.both("MSET" + numbered("k# v", 2000) + "\nPEXPIREAT k5 4102444800000")
	c.a.must("SET", "empty", "")
	c.b.script("MSET extra v spare v")
	c.finds(`different db0 "empty": only on A`, `different db0 "extra": only on B`, `different db0 "spare": only on B`)
}

func TestVerifyIgnoresHowAHyperLogLogIsHeldAndChangesNothing(t *testing.T) {
	c := newCouple(t)
	c.b.script("CONFIG SET hll-sparse-max-bytes 0")
	c.both("PFADD dense a b c\nCONFIG SET hll-sparse-max-bytes 3000\nPFADD cached a b c")
	c.b.script("PFCOUNT cached")
	a, b := c.a.Contents(), c.b.Contents()
	for name := range a {
		require.NotEqual(t, a[name], b[name])
	}
	c.finds()
	assert.Equal(t, a, c.a.Contents())
	assert.Equal(t, b, c.b.Contents())
}

func TestVerifyCoversEveryDatabaseUnlessAURLNamesOne(t *testing.T) {
	c := newCouple(t)
	c.both("MSET" + numbered("k# v", 3000))
	c.a.script("SELECT 3\nSET left v\nSELECT 4\nSET twin v")
	c.b.script("SELECT 9\nSET twin v")
	c.finds(`different db3 "left": only on A`, `different db4 "twin": only on A`, `different db9 "twin": only on B`)
	for args, want := range map[string]string{
		"--url redis://@A/0":                        "3000 keys: 3000 same, 0 different",
		"--against redis://@B/3":                    "1 keys: 0 same, 1 different",
		"--url redis://@A/4 --against redis://@B/9": "1 keys: 1 same, 0 different",
		"--match k1?":                               "10 keys: 10 same, 0 different",
	} {
		_, summary := c.verify(strings.Fields(strings.NewReplacer("@A", c.a.addr, "@B", c.b.addr).Replace(args))...)
		assert.Contains(t, summary, want, args)
	}
}

func TestVerifyAllowsExpiryItsSlack(t *testing.T) {
	c := newCouple(t)
	c.both("SET near v PXAT 4102444800000\nSET far v PXAT 4102444800000")
	c.b.script("PEXPIREAT near 4102444801000\nPEXPIREAT far 4102444801001")
	findings, _ := c.verify("--slack", "1s")
	require.Len(t, findings, 1)
	assert.Contains(t, findings[0], `"far"`)
}

func TestVerifyNeverPassesWhatItCouldNotCompare(t *testing.T) {
	c := newCouple(t)
	c.both("SET k v")
	c.a.fails("--against is required", "verify")
	c.a.fails("--against must look like", "verify", "--against", c.b.addr)
	c.a.fails("the same server", "verify", "--against", "redis://"+c.a.addr)
	c.a.fails(`no key matches "x*"`, "verify", "--against", "redis://"+c.b.addr, "--match", "x*")
	c.a.fails("the primary of the other", "verify", "--against", "redis://"+c.b.addr, "--pause", "1s")
	refusing := harness.Bitloom(t, "--rename-command", "getrange", "")
	refusing.Connect(t, harness.RESP2).Do("SET", "k", "v")
	c.a.fails("server B: GETRANGE: ERR unknown command", "verify", "--against", "redis://"+refusing.Addr)
}

// keepWriting sends commands to each server in turn, again and again, until the test ends.
func keepWriting(t *testing.T, commands func(i int) string, servers ...desk) {
	t.Helper()
	var conns []*harness.Conn
	for _, d := range servers {
		conn, err := harness.Dial(d.addr, harness.RESP2)
		require.NoError(t, err)
		conns = append(conns, conn)
	}
	var writer sync.WaitGroup
	t.Cleanup(writer.Wait)
	writer.Go(func() {
		for i := 0; t.Context().Err() == nil; i++ {
			for _, conn := range conns {
				for line := range strings.Lines(commands(i)) {
					_, err := conn.Do(strings.Fields(line)...)
					assert.NoError(t, err)
				}
			}
		}
	})
}

func TestVerifyConfirmsServersThatAreBeingWritten(t *testing.T) {
	c := newCouple(t)
	c.both("MSET" + numbered("k# v", 300) + "\nHSET h" + numbered("f# 0", 300) + "\nSETBIT day 8000000 1")
	keepWriting(t, func(i int) string {
		return fmt.Sprintf("SET k%d %d\nDEL k%d\nSETBIT day %d 1\nHINCRBY h f%d 1", i%300, i, (i+150)%300, i*7919*997%8e6, i%300)
	}, c.a, c.b)
	findings, _ := c.verify("--wait", "30s")
	assert.Empty(t, findings)
}

func TestVerifyNeverPassesAKeyThatDiffersAndKeepsChanging(t *testing.T) {
	c := newCouple(t)
	c.both("HSET h cold v\nSET n 0")
	c.b.script("HSET h cold other\nSET n 1000000000")
	keepWriting(t, func(int) string { return "HINCRBY h hot 1\nINCR n" }, c.a, c.b)
	findings, _ := c.verify("--wait", "500ms")
	assert.ElementsMatch(t, []string{`different db0 "h": field "cold" differs`, `unsettled db0 "n": the value keeps changing`}, findings)
}

func TestVerifyComparesLibraries(t *testing.T) {
	c := newCouple(t)
	load := func(d desk, name, result string) {
		d.must("FUNCTION", "LOAD", "#!lua name="+name+"\nredis.register_function('"+name+"', function() return "+result+" end)")
	}
	c.both("SET k v")
	load(c.a, "same", "1")
	load(c.b, "same", "1")
	c.finds()
	load(c.a, "changed", "1")
	load(c.b, "changed", "2")
	load(c.a, "lost", "1")
	load(c.b, "extra", "1")
	c.finds(`different library "changed": its code differs`, `different library "lost": only on A`, `different library "extra": only on B`)
	findings, _ := c.verify("--match", "k*")
	assert.Empty(t, findings)
	c.b.script("ACL SETUSER default -function")
	findings, _ = c.verify()
	require.Len(t, findings, 1)
	assert.Contains(t, findings[0], "unchecked libraries: server B: NOPERM")
}
