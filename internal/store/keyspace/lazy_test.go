package keyspace

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bitloom/bitloom/internal/types/str"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

func emptyLazy() *str.Lazy {
	return str.NewLazy(0, func() *bitmap.Bitmap { return new(bitmap.Bitmap) })
}

func TestLazyValuesDoNotPileUpInATransaction(t *testing.T) {
	f, first, second := newFixture(roomy, 4), emptyLazy(), emptyLazy()
	f.runAll(func() {
		f.tx.PutLazy(f.Key([]byte("k")), first)
		f.tx.Databases().Flush(0, 1)
		f.tx.PutLazy(f.Key([]byte("k")), second)
		assert.True(t, first.Done())
		assert.False(t, second.Done())
	})
	assert.True(t, second.Done())
}

func TestLazyValuesDoNotPileUpUnderOneKey(t *testing.T) {
	f, first := newFixture(roomy, 4), emptyLazy()
	f.run("k", func(key Key) {
		f.tx.PutLazy(key, first)
		f.tx.lazy = storedLazy{} // as if its client had only just unlocked
	})
	f.run("k", func(key Key) { f.tx.PutLazy(key, emptyLazy()) })
	assert.True(t, first.Done())
}
