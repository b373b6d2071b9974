package connections

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASlowFunctionIsShownAndKilledByFunctionAlone(t *testing.T) {
	t.Parallel()
	connect := start(t, "--busy-reply-threshold", "10")
	c, runner, listener := connect(), connect(), connect("SUBSCRIBE started")
	c.expect(`FUNCTION LOAD "#!lua name=slow\nredis.register_function('spin', function() redis.call('publish', 'started', 1) while true do end end)"`, "slow")
	runner.send("FCALL spin 1 k a")
	listener.hears("[message started 1]")
	const busy = "-BUSY Redis is busy running a script. You can only call FUNCTION KILL or SHUTDOWN NOSAVE."
	c.expect("SCRIPT KILL; GET k; FUNCTION FLUSH; FUNCTION STATS", busy, busy, busy, "[running_script [name spin command [FCALL spin 1 k a] duration_ms …")
	c.expect("FUNCTION KILL; FUNCTION STATS", "OK", "[running_script nil engines [LUA [libraries_count 1 functions_count 1]]]")
	runner.hears("-ERR Script killed by user …")

	spin(connect, "")
	c.expect("FUNCTION KILL; FUNCTION STATS; SCRIPT KILL", "-BUSY …", "-BUSY …", "OK")
}

func TestAFunctionThatHoardsMemoryIsRefusedUntilItIsDeleted(t *testing.T) {
	e := embed(t, listen(t))
	e.govern(t)
	c := e.connect()
	c.expect(`FUNCTION LOAD "#!lua name=hoarder\nlocal kept = {}\nredis.register_function('keep', function() kept[#kept + 1] = ('x'):rep(9e5) end)"`, "hoarder")
	for calls := 0; c.do("FCALL keep 0").Err() == nil; calls++ {
		require.Less(t, calls*900_000, embeddedMachine)
	}
	c.expect("FCALL keep 0; FUNCTION DELETE hoarder", "-OOM …", "OK")
	runtime.GC()
	var heap runtime.MemStats
	runtime.ReadMemStats(&heap)
	assert.Less(t, int(heap.HeapAlloc), embeddedMachine/2)
}
