// Package seeded gives tests random numbers that a later run can repeat.
//
// All of them derive from the environment variable BITLOOM_SEED, which is 1 by default.
// CI picks a fresh one for each run, so an assertion must hold for any seed.
package seeded

import (
	"cmp"
	"math/rand/v2"
	"os"
	"strconv"
	"sync"
	"testing"
)

const variable = "BITLOOM_SEED"

// reporting has the tests that will print the seed if they fail.
var reporting sync.Map

// Seed returns the seed of this run, and prints it if the test fails.
func Seed(tb testing.TB) uint64 {
	tb.Helper()
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv(variable), "1"), 10, 64)
	if err != nil {
		tb.Fatalf("%s must be a whole number: %v", variable, err)
	}
	if _, already := reporting.LoadOrStore(tb, true); !already {
		tb.Cleanup(func() {
			reporting.Delete(tb)
			if tb.Failed() {
				tb.Logf("repeat with %s=%d", variable, seed)
			}
		})
	}
	return seed
}

// Rand returns a generator that starts from the seed.
func Rand(tb testing.TB) *rand.Rand {
	tb.Helper()
	return Stream(tb, 0)
}

// Stream is Rand for a test that needs several independent generators, such as one for each round.
func Stream[N int | uint64](tb testing.TB, number N) *rand.Rand {
	tb.Helper()
	return rand.New(rand.NewPCG(Seed(tb), uint64(number)))
}
