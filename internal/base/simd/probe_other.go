//go:build !amd64

package simd

import "github.com/bitloom/bitloom/internal/base/paged"

func siftVector(_ *paged.Array, _ *Modulus, _, _, _ []uint64) (kept int, ok bool) { return 0, false }

func locateVector(_ []uint64, _ *paged.Array, _ *Modulus, _, _ uint64) (ok bool) { return false }
