//go:build !amd64

package clock

import "time"

var start = time.Now()

// Now reads only the monotonic clock, which is half the work of time.Now.
func Now() Ticks { return Ticks(time.Since(start)) }
