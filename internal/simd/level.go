// Package simd holds the vector kernels. Each has a portable twin, which defines
// its result and runs wherever the processor has nothing better.
package simd

// A Level is an instruction set that kernels are written for.
type Level int

// The levels, from the slowest.
const (
	Portable Level = iota
	AVX2
	AVX512
)

// level is the instruction set in use. Only tests change it.
var level = detectLevel()

// Active returns the instruction set in use. GODEBUG=cpu.avx512f=off or
// cpu.avx2=off lowers it.
func Active() Level { return level }

func (l Level) String() string { return [...]string{"portable", "avx2", "avx512"}[l] }
