package connections

import "testing"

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
