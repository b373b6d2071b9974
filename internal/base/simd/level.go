// Package simd holds the vector kernels. Each has a portable twin, which defines
// its result and runs wherever the processor has nothing better.
package simd

// A Level is an instruction set that kernels are written for.
type Level int

// The levels.
const (
	Portable Level = iota
	NEON
	AVX2
	AVX512
)

var (
	// levels are those that this processor has, from the narrowest.
	levels = detectLevels()
	// level is the one in use. Only tests change it.
	level = levels[len(levels)-1]
)

// Active returns the instruction set in use. On amd64, GODEBUG=cpu.avx512f=off or
// cpu.avx2=off lowers it.
func Active() Level { return level }

func (l Level) String() string { return [...]string{"portable", "neon", "avx2", "avx512"}[l] }
