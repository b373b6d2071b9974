// Package pagedtest checks what every filter built on package paged promises,
// so that each filter's own tests need cover only what is particular to it.
package pagedtest

import (
	"errors"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A Filter is what the filters have in common.
type Filter[F any] interface {
	Contains(item []byte) bool
	Size() int
	Clone() F
	Release()
	Header() []byte
	Chunk(offset, limit int) []byte
	LoadChunk(offset int, chunk []byte) error
}

// A Loader makes a filter from its header.
type Loader[F, Budget any] func(header []byte, budgets ...Budget) (F, error)

// ErrRefused is the error of a function from AdmitUpTo.
var ErrRefused = errors.New("memory refused")

// AdmitUpTo returns a function that refuses any request for more than limit bytes.
func AdmitUpTo(limit int) func(bytes int) error {
	return func(bytes int) error {
		if bytes > limit {
			return ErrRefused
		}
		return nil
	}
}

// Item returns n in decimal.
func Item(n int) []byte { return strconv.AppendInt(nil, int64(n), 10) }

// Hits returns how many of the items from first up to end f claims to hold.
func Hits[F Filter[F]](f F, first, end int) int {
	hits := 0
	for n := first; n < end; n++ {
		if f.Contains(Item(n)) {
			hits++
		}
	}
	return hits
}

// chunks yields all of f's chunks with their offsets. Their limit is no multiple
// of the page size, so they start and end inside pages.
func chunks[F Filter[F]](f F) func(yield func(int, []byte) bool) {
	return func(yield func(int, []byte) bool) {
		for offset := 0; ; {
			chunk := f.Chunk(offset, 100_000)
			if chunk == nil || !yield(offset, chunk) {
				return
			}
			offset += len(chunk)
		}
	}
}

// Dump returns f's header followed by all its chunks.
func Dump[F Filter[F]](f F) []byte {
	dump := f.Header()
	for _, chunk := range chunks(f) {
		dump = append(dump, chunk...)
	}
	return dump
}

// CheckReload checks that f's header and chunks load as an equal filter.
func CheckReload[F Filter[F], Budget any](t *testing.T, f F, load Loader[F, Budget]) F {
	t.Helper()
	loaded, err := load(f.Header())
	require.NoError(t, err)
	for offset, chunk := range chunks(f) {
		require.NoError(t, loaded.LoadChunk(offset, chunk))
	}
	require.Equal(t, Dump(f), Dump(loaded))
	require.Equal(t, f.Size(), loaded.Size())
	return loaded
}

// CheckLoadChunk checks that a chunk either reads back or changes nothing.
func CheckLoadChunk[F Filter[F]](t *testing.T, f F, offset int, chunk []byte) {
	t.Helper()
	before := Dump(f)
	if f.LoadChunk(offset, chunk) != nil {
		require.Equal(t, before, Dump(f))
	} else {
		require.Equal(t, string(chunk), string(f.Chunk(offset, len(chunk))))
	}
}

// CheckClones checks that clones of f, read on other goroutines, keep their
// contents while change is applied to f round after round.
func CheckClones[F Filter[F]](t *testing.T, f F, change func(round int)) {
	t.Helper()
	var readers sync.WaitGroup
	defer readers.Wait()
	for round := range 10 {
		var reader sync.WaitGroup
		var want []byte
		reader.Go(func() { want = Dump(f) })
		clone := f.Clone()
		reader.Wait()
		readers.Go(func() {
			assert.Equal(t, want, Dump(clone))
			clone.Release()
		})
		change(round)
		require.NotEqual(t, want, Dump(f))
	}
}
