//go:build !race

// Package race tells tests how they were built.
package race

// Enabled reports whether the race detector is on.
const Enabled = false
