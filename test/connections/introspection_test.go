package connections

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func TestInfoCountsWhatHappened(t *testing.T) {
	connect := start(t)
	admin := connect()
	admin.awaitInfo("connected_clients", "1")
	admin.expect("CONFIG RESETSTAT", "OK")

	const requests = "SET a 1;SET b x EX 1000;GET a;GET c;INCR b;GET;NOSUCH;QUIT"
	c, replies := connect(), 0
	c.send(requests)
	for range strings.Count(requests, ";") + 1 {
		replies += len(c.receive().Raw)
	}
	c.closed()
	info := admin.info()
	assert.Subset(t, info, fields("total_connections_received:1 connected_clients:1 total_commands_processed:7 keyspace_hits:1 "+
		"keyspace_misses:1 total_error_replies:3 errorstat_ERR:count=3 rdb_changes_since_last_save:2 redis_version:8.8.0", ":"))
	assert.Equal(t, len(strings.ReplaceAll(requests+";INFO ALL;", ";", "\r\n")), number(t, info["total_net_input_bytes"]))
	assert.Equal(t, len("+OK\r\n")+replies, number(t, info["total_net_output_bytes"]))
	assert.Regexp(t, `^calls=2,.*,rejected_calls=1,failed_calls=0$`, info["cmdstat_get"])
	assert.Regexp(t, `^calls=1,.*,rejected_calls=0,failed_calls=1$`, info["cmdstat_incr"])
	assert.Regexp(t, `^keys=2,expires=1,avg_ttl=(9\d{5}|1000000),subexpiry=0$`, info["db0"])
	assert.Contains(t, admin.RemoteAddr().String(), ":"+info["tcp_port"])

	connect("HELLO 3", "SUBSCRIBE a", "PSUBSCRIBE b", "SSUBSCRIBE c", "CLIENT TRACKING ON BCAST PREFIX a PREFIX b", "WATCH a")
	assert.Subset(t, admin.info(), fields("connected_clients:2 pubsub_clients:1 pubsub_channels:1 pubsub_patterns:1 "+
		"pubsubshard_channels:1 tracking_clients:1 tracking_total_prefixes:2 watching_clients:1", ":"))
}

func TestInfoPicksSections(t *testing.T) {
	c := start(t)()
	assert.Equal(t, "# Cluster\r\ncluster_enabled:0\r\n\r\n# Keyspace\r\n", c.do("INFO keyspace CLUSTER nosuch").Text)
	assert.NotContains(t, c.do("INFO").Text, "# Commandstats")
	assert.Contains(t, c.do("INFO default commandstats").Text, "cmdstat_info:calls=2,")
}

func TestMemoryFiguresFollowTheData(t *testing.T) {
	c := start(t)()
	c.set("k", mebibyte)
	usage := number(t, c.do("MEMORY USAGE k SAMPLES 5").Text)
	assert.InEpsilon(t, 1<<20, usage, 0.05)
	dataset := c.info()["used_memory_dataset"]
	assert.InEpsilon(t, usage, number(t, dataset), 0.01)
	assert.Regexp(t, " keys.count 1 .* dataset.bytes "+dataset+" ", show(c.do("MEMORY STATS")))

	c.expect("DEL k; MEMORY USAGE k; MEMORY USAGE k SAMPLES; MEMORY PURGE; MEMORY DOCTOR; MEMORY MALLOC-STATS",
		"1", "nil", "-ERR syntax error", "OK", "Data holds …", "heap_alloc:…")
	info := c.info()
	assert.Less(t, number(t, info["used_memory_dataset"]), 1<<10)
	assert.Greater(t, number(t, info["used_memory_peak"]), usage)
}

func TestTheSlowLogKeepsTheLatestCommandsAbridged(t *testing.T) {
	c := start(t, "--slowlog-log-slower-than", "0", "--slowlog-max-len", "3")("CLIENT SETNAME me", "PING",
		"MULTI", "ECHO "+mebibyte[:130], "EXISTS"+strings.Repeat(" k", 40), "EXEC")
	entries := c.do("SLOWLOG GET -1").Elems
	require.Len(t, entries, 3)
	assert.Equal(t, "[EXISTS"+strings.Repeat(" k", 30)+" ... (10 more arguments)]", show(entries[0].Elems[3]))
	assert.Equal(t, "[ECHO "+mebibyte[:128]+"... (2 more bytes)]", show(entries[1].Elems[3]))
	assert.Equal(t, []string{c.LocalAddr().String(), "me"}, entries[0].Texts()[4:])
	assert.Equal(t, number(t, entries[1].Elems[0].Text)+1, number(t, entries[0].Elems[0].Text))

	c.expect("SLOWLOG GET 0; SLOWLOG GET -2; SLOWLOG LEN", "[]", "-ERR count should be…", "3")
	c.expect("CONFIG SET slowlog-log-slower-than -1; SLOWLOG RESET; SLOWLOG LEN", "OK", "OK", "0")
}

func TestLatencyRecordsSpikesOnlyOverAThreshold(t *testing.T) {
	c := start(t)()
	c.set("k", mebibyte[:4000])
	c.expect("LCS k k LEN; LATENCY LATEST; LATENCY DOCTOR", "4000", "[]", "Latency monitoring is off…")
	c.expect("CONFIG SET latency-monitor-threshold 1", "OK")
	harness.Await(t, "a spike", func() bool {
		c.do("LCS k k IDX")
		return len(c.do("LATENCY HISTORY command").Elems) > 0
	})
	c.expect("CONFIG SET latency-monitor-threshold 0", "OK")
	assert.Regexp(t, `\[command \d{10} [1-9]\d* [1-9]\d*\]`, show(c.do("LATENCY LATEST")))
	c.expect("LATENCY GRAPH command; LATENCY RESET nosuch command; LATENCY GRAPH command",
		"command (all time high…", "1", "-ERR No samples available for event 'command'")
	assert.Regexp(t, `^\[set \[calls 1 histogram_usec \[\d+ 1\]\]\]$`, show(c.do("LATENCY HISTOGRAM SET nosuch")))
}

func TestMonitorShowsCommandsAsTheyRunExceptOperators(t *testing.T) {
	connect := start(t)
	monitor := connect("MONITOR")
	c := connect("SELECT 2", `SET k "a\r\n\xff"`, "CONFIG GET port", "MULTI", "GET k", "EXEC")
	for _, want := range []string{`"SELECT" "2"`, `"SET" "k" "a\r\n\xff"`, `"MULTI"`, `"GET" "k"`, `"EXEC"`} {
		stamp, rest, _ := strings.Cut(monitor.receive().Text, " ")
		_, err := strconv.ParseFloat(stamp, 64)
		require.NoError(t, err)
		assert.Equal(t, "[2 "+c.LocalAddr().String()+"] "+want, rest)
	}
	monitor.expect("RESET", "RESET")
	c.do("GET k")
	monitor.hearsOnly()
}

func TestTheSlowLogFindsOneSlowCommandAmongQuickOnes(t *testing.T) {
	c := harness.Bitloom(t, "--slowlog-log-slower-than", "-1").Connect(t, harness.RESP2)
	c.Do(append([]string{"RPUSH", "long"}, slices.Repeat([]string{"a"}, 1_000_000)...)...)
	c.Do("CONFIG", "SET", "slowlog-log-slower-than", "0")
	c.Pipeline(append(slices.Repeat([][]string{{"LREM", "missing", "0", "b"}}, 31), []string{"LREM", "long", "0", "b"})...)
	var quick []int
	slow := 0
	for _, entry := range c.Do("SLOWLOG", "GET", "32").Elems {
		if took := number(t, entry.Elems[2].Text); entry.Elems[3].Texts()[1] == "long" {
			slow = took
		} else {
			quick = append(quick, took)
		}
	}
	assert.Greater(t, slow, 10*(1+slices.Min(quick)))
}
