package simd

import "testing"

// atEachLevel runs test once for every level that this processor has.
func atEachLevel(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	best := level
	defer func() { level = best }()
	for _, level = range levels {
		t.Run(level.String(), test)
	}
}
