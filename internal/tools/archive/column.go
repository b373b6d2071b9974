package archive

import (
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/parquet-go/parquet-go"
)

// column yields the values of one column in batches, which is many times as fast as reading rows.
func (r *reader) column(name string, kind parquet.Kind) iter.Seq2[[]parquet.Value, error] {
	return func(yield func([]parquet.Value, error) bool) {
		leaf, found := r.file.Schema().Lookup(name)
		if !found || leaf.Node.Type().Kind() != kind {
			yield(nil, fmt.Errorf("%w: it has no column %s of type %s", errDamaged, name, kind))
			return
		}
		batch := make([]parquet.Value, min(batchRows, 8*r.Length+1))
		for _, group := range r.file.RowGroups() {
			if !yieldChunk(group.ColumnChunks()[leaf.ColumnIndex], batch, yield) {
				return
			}
		}
	}
}

func yieldChunk(chunk parquet.ColumnChunk, batch []parquet.Value, yield func([]parquet.Value, error) bool) (more bool) {
	values := parquet.NewColumnChunkValueReader(chunk)
	defer values.Close()
	for {
		switch n, err := values.ReadValues(batch); {
		case errors.Is(err, io.EOF):
			return yield(batch[:n], nil)
		case err != nil:
			yield(nil, fmt.Errorf("%w: %w", errDamaged, err))
			return false
		case !yield(batch[:n], nil):
			return false
		}
	}
}
