package connections

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestToolsFindTheModuleOfFilters(t *testing.T) {
	t.Parallel()
	c := start(t)()
	c.expect("MODULE LIST", "[[name bf ver 80800 path  args []]]")
	assert.Contains(t, c.do("HELLO").Raw, c.do("MODULE LIST").Raw)
	assert.Contains(t, c.info()["module"], "name=bf,ver=80800,")
}

func TestLatencyTrackingFollowsItsSettings(t *testing.T) {
	t.Parallel()
	const field = "latency_percentiles_usec_get"
	c := start(t, "--latency-tracking", "no")("GET k")
	c.expect("LATENCY HISTOGRAM get", "[]")
	c.expect(`CONFIG SET latency-tracking yes latency-tracking-info-percentiles "0 99.990 100"; GET k; GET k`, "OK", "nil", "nil")
	assert.Regexp(t, `^p0=[\d.]+,p99.99=[\d.]+,p100=[\d.]+$`, c.info()[field])
	c.expect("CONFIG SET latency-tracking-info-percentiles 101; CONFIG SET latency-tracking-info-percentiles nan", "-ERR …", "-ERR …")
	c.expect("CONFIG SET latency-tracking no; GET k; LATENCY HISTOGRAM get", "OK", "nil", "[get [calls 2 …")
	assert.NotContains(t, c.info(), field)
	c.expect("CONFIG SET latency-tracking yes; GET k; LATENCY HISTOGRAM get", "OK", "nil", "[get [calls 3 …")
	assert.Contains(t, c.info()["cmdstat_get"], "calls=5,")
	c.expect("CONFIG RESETSTAT; GET k; LATENCY HISTOGRAM get", "OK", "nil", "[get [calls 1 …")
}

func TestInfoCountsWhatClientsHold(t *testing.T) {
	t.Parallel()
	connect := start(t)
	c, first, second := connect(), connect("WATCH a b"), connect("WATCH b c")
	second.send("BLPOP x y 0")
	c.awaitInfo("total_blocking_keys", "2")
	assert.Equal(t, "3", c.info()["total_watched_keys"])
	first.expect("UNWATCH; LPUSH x 1", "OK", "1")
	second.hears("[x 1]")
	c.expect("CONFIG SET slowlog-log-slower-than 0", "OK")
	before := number(t, c.info()["slowlog_commands_count"])
	c.expect(`FUNCTION LOAD "#!lua name=a\nfor i = 1, 3 do redis.register_function('f' .. i, function() end) end"`, "a")
	info := c.info()
	for field, want := range map[string]int{
		"total_blocking_keys": 0, "total_watched_keys": 2, "number_of_libraries": 1, "number_of_functions": 3,
		"used_memory_functions": number(t, info["used_memory_scripts"]), "slowlog_commands_count": before + 2,
	} {
		assert.Equal(t, want, number(t, info[field]), field)
	}
}
