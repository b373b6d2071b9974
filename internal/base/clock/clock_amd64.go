package clock

// Now reads the time-stamp counter.
func Now() Ticks
