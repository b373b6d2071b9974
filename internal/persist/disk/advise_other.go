//go:build !linux

package disk

// ReadAheadOnly does nothing on this system.
func ReadAheadOnly(Reader, int64, int64) {}
