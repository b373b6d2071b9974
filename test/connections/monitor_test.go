package connections

import "testing"

func TestAMonitorMayNotUseDataUntilItIsReset(t *testing.T) {
	monitor := start(t)("MONITOR")
	for _, line := range []string{"GET k", "SET k v", "DBSIZE", "PFCOUNT k", "PUBLISH c m", "EVAL return 0", "EVAL_RO return 0", "MEMORY USAGE k"} {
		monitor.expect(line, "-ERR Replica can't interact with the keyspace")
	}
	monitor.expect("RESET; SET k v", "RESET", "OK")
}
