package connections

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

// call sends the words of a line as an array, which unlike an inline command may be long.
func (c *client) call(line string) harness.Reply {
	c.t.Helper()
	_, err := c.Write(harness.AppendCommand(nil, strings.Fields(line)...))
	require.NoError(c.t, err)
	return c.receive()
}

// numbered returns n words, each a number between two affixes.
func numbered(before string, n int, after string) string {
	var words strings.Builder
	for i := range n {
		words.WriteString(" " + before + strconv.Itoa(i) + after)
	}
	return words.String()
}

// These are the rows of docs/limits.md that one command can pass.
func TestPastALimitACommandIsRefusedAndChangesNothing(t *testing.T) {
	const tooMuchWork, longPattern = "ERR too much work for one command", "pattern is longer than 131072 bytes"
	c, repeat := embed(t, listen(t)).connect(), strings.Repeat
	for _, line := range []string{
		"SADD set a", "HSET hash f v", "ZADD zset" + numbered("1 ", 20_000, ""), "RPUSH list" + numbered("", 20_000, ""),
		"SETRANGE text 12000 x", "SETBIT sparse 4294967295 1", "TOPK.RESERVE slow 10 1 1024 0.99999", "TOPK.RESERVE long 100000",
		"CF.RESERVE kicks 1024 MAXITERATIONS 65535", "CF.RESERVE tables 4 EXPANSION 1", "CF.INSERT tables ITEMS" + repeat(" x", 200),
	} {
		require.NoError(t, c.call(line).Err())
	}
	pattern := mebibyte[:128<<10+1]
	for _, past := range []struct{ line, refusal string }{
		{"KEYS " + pattern, longPattern},
		{"SCAN 0 MATCH " + pattern, longPattern},
		{"SSCAN set 0 MATCH " + pattern, longPattern},
		{"HSCAN hash 0 MATCH " + pattern, longPattern},
		{"ZSCAN zset 0 MATCH " + pattern, longPattern},
		{"PSUBSCRIBE fine " + pattern, longPattern},
		{"PUBSUB CHANNELS " + pattern, longPattern},
		{"CONFIG GET " + pattern, longPattern},
		{"COMMAND LIST FILTERBY PATTERN " + pattern, longPattern},
		{"ACL SETUSER someone ~" + pattern, longPattern},
		{"ACL SETUSER someone &" + pattern, longPattern},
		{"KEYS *" + repeat("?", 1025) + "*", "more than 1024 elements between two stars"},

		{"SRANDMEMBER set -16777217", tooMuchWork},
		{"HRANDFIELD hash -16777217 WITHVALUES", tooMuchWork},
		{"ZRANDMEMBER zset -16777217", tooMuchWork},
		{"SORT list" + repeat(" GET #", 1000) + " STORE new", tooMuchWork},
		{"ZUNIONSTORE new 1000" + repeat(" zset", 1000), tooMuchWork},
		{"ZINTERCARD 1000" + repeat(" zset", 1000), tooMuchWork},
		{"TOPK.INCRBY slow" + numbered("", 17, " 100000"), tooMuchWork},
		{"TOPK.ADD long" + repeat(" x", 11_000), tooMuchWork},
		{"TOPK.QUERY long" + repeat(" x", 11_000), tooMuchWork},
		{"CF.INSERT kicks ITEMS" + numbered("", 257, ""), tooMuchWork},
		{"LCS text text", "transient memory for LCS exceeds"},

		{"SETBIT new 4294967296 1", "out of range"},
		{"SETRANGE new 536870912 x", "exceeds maximum allowed size"},
		{"APPEND sparse x", "exceeds maximum allowed size"},
		{"SELECT 16", "out of range"},
		{"BF.RESERVE new 0.01 1073741825", "capacity"},
		{"BF.RESERVE new 0.01 100 EXPANSION 32769", "expansion"},
		{"CF.RESERVE new 1073741825", "Capacity"},
		{"CF.RESERVE new 1000 BUCKETSIZE 256", "BUCKETSIZE"},
		{"CF.RESERVE new 1000 MAXITERATIONS 65536", "MAXITERATIONS"},
		{"CF.ADD tables x", "Maximum expansions reached"},
		{"CMS.INITBYDIM new 10 1025", "invalid depth"},
		{"TOPK.RESERVE new 100001", "invalid k"},
		{"TOPK.RESERVE new 10 4294967296 1 0.9", "invalid width"},
		{"ID.ASSIGN new " + mebibyte[:1025], "1024"},
		{"BM.COUNT 1" + repeat("|1", 2048) + " sparse", "4096"},
		{"BM.COUNT " + repeat("(", 33) + "1" + repeat(")", 33) + " sparse", "32"},
		{"BM.COUNT any(1..4096)|1" + repeat(" sparse", 4096), "4096"},
		{"BM.FREQUENCY" + repeat(" sparse", 4097), "more than 4096 keys"},
		{"BM.SERIES 4097" + repeat(" sparse", 4097), "from 1 to 4096"},
		{"BM.COHORTS 4096" + repeat(" sparse", 4096) + " SPLIT 2 a b", "too much work"},
		{"CLIENT SETNAME " + mebibyte[:64<<10+1], "ERR"},
		{"CLIENT TRACKING ON BCAST" + numbered("PREFIX ", 1025, ":"), "at most 1024 prefixes"},

		{"BF.RESERVE new 0.001 1073741824", "OOM"},
		{"CMS.INITBYDIM new 100000000 10", "OOM"},
		{"EVAL return(redis.call('GET','sparse')) 0", "OOM"},
		{"EVAL return(redis.call('BITRANGEINTARRAY','sparse',0,-1,'ZEROS')) 0", "OOM"},
		{"EVAL return" + repeat("{", 1001) + repeat("}", 1001) + " 0", "Error compiling script"},
		{"EVAL return(unpack({},1,9000)) 0", "too many results"},
	} {
		changes := c.info()["rdb_changes_since_last_save"]
		require.NotEmpty(t, changes)
		require.ErrorContains(t, c.call(past.line).Err(), past.refusal, "%.60s", past.line)
		assert.Equal(t, changes, c.info()["rdb_changes_since_last_save"], "%.60s", past.line)
	}
	c.expect("EXISTS new; PUBSUB NUMPAT; ACL USERS", "0", "0", "[default]")
}

func TestLargeJobsOfTheUsualKindAreNotTooMuchWork(t *testing.T) {
	c := embed(t, listen(t)).connect("TOPK.RESERVE top 100 2000 10 0.9", "CF.RESERVE filter 100000 MAXITERATIONS 1000 BUCKETSIZE 4")
	assert.Len(t, c.call("TOPK.INCRBY top"+strings.Repeat(" x 100000", 20_000)).Elems, 20_000)
	assert.Len(t, c.call("CF.INSERT filter ITEMS"+numbered("", 20_000, "")).Elems, 20_000)
}

func TestAKeyThatIsNamedOftenCountsEveryTime(t *testing.T) {
	c := embed(t, listen(t)).connect("SET a 5", "SET b 3", "ZADD x 1 m 2 n", "ZADD y 10 m", "SADD s m")
	for line, want := range map[string]string{ // "5" is 0x35 and "3" is 0x33
		"XOR r a a a a b": "3", "XOR r a b a a a a": "\x06", "ONE r a a a a a b": "\x02", "AND r a a a a b": "1",
		"DIFF r a b b b b": "\x04", "DIFF r a b a a a": "\x00", "DIFF1 r a a a a b b": "\x02", "ANDOR r b a a a a": "1",
	} {
		c.expect("BITOP "+line+"; GET r", "1", want)
	}
	c.expect("ZINTER 6 x y s x y s WEIGHTS 1 2 3 4 5 6 WITHSCORES; ZDIFF 3 x y y; ZDIFF 3 x y x", "[m 84]", "[n]", "[]")
}

func TestPatternsCountAsMemoryWhileTheyAreSubscribedTo(t *testing.T) {
	e := embed(t, listen(t))
	c := e.connect("PING")
	before := e.buffers()
	c.expect("PSUBSCRIBE "+strings.Repeat("?", 10_000), "[psubscribe …")
	assert.Greater(t, e.buffers()-before, int64(32*10_000))
	c.expect("PUNSUBSCRIBE", "[punsubscribe …")
	assert.Less(t, e.buffers()-before, int64(128<<10))
}

func TestNoSettingPacksASortedSetPastItsLimit(t *testing.T) {
	c := embed(t, listen(t), "--zset-max-listpack-entries", "1000000", "--zset-max-listpack-value", "100000000").connect()
	require.NoError(t, c.call("ZADD many"+numbered("1 ", 65_536, "")).Err())
	require.NoError(t, c.call("ZADD long"+numbered("1 ", 7, mebibyte)).Err())
	c.expect("OBJECT ENCODING long", "listpack")
	require.NoError(t, c.call("ZADD long"+numbered("1 x", 2, mebibyte)).Err())
	c.expect("OBJECT ENCODING many; OBJECT ENCODING long", "skiplist", "skiplist")
}

func TestRecordsKeepOnlyTheStartOfWhatIsLong(t *testing.T) {
	e := embed(t, listen(t), "--slowlog-log-slower-than", "0")
	c, long := e.connect("ACL SETUSER guest on nopass +get"), mebibyte[:2000]
	c.expect("EXISTS "+long+numbered("", 100, ""), "0")
	args := c.do("SLOWLOG GET 1").Elems[0].Elems[3].Texts()
	require.Len(t, args, 32)
	assert.Equal(t, long[:128]+"... (1872 more bytes)", args[1])

	e.connect("AUTH guest any").expect("GET "+long, "-NOPERM…")
	assert.Contains(t, show(c.do("ACL LOG 1")), " object "+long[:1024]+" ")
}

func TestARefusedExecEndsAWatchWhateverSharesItsPipeline(t *testing.T) {
	c := start(t)()
	c.expect("ACL SETUSER u on nopass ~* +@all -exec; AUTH u any", "OK", "OK")
	for _, other := range []string{"b", "c", "d"} {
		c.expect("WATCH a", "OK")
		c.expect("GET "+other+"; EXEC; PING", "nil", "-EXECABORT…", "PONG")
	}
}
