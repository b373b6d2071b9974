package archive

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"math/bits"

	"github.com/parquet-go/parquet-go"
)

// A source returns the block of a string that begins at an offset.
type source func(offset int64) ([]byte, error)

// writePlain encodes a string as rows of key and id.
func writePlain(out io.Writer, m *manifest, fetch source) error {
	key, rows := label(string(m.Key)), []row{}
	return write(out, m, fetch, func(ids []int) ([]row, error) {
		rows = rows[:0]
		for _, id := range ids {
			rows = append(rows, row{key, int64(id)})
		}
		return rows, nil
	})
}

// write encodes a string as the rows that rowsOf makes of its ids, and fills in the manifest's count and hash.
func write[Row any](out io.Writer, m *manifest, fetch source, rowsOf func(ids []int) ([]Row, error)) error {
	writer := parquet.NewGenericWriter[Row](out, parquet.Compression(&parquet.Zstd), parquet.MaxRowsPerRowGroup(groupRows))
	hash, ids := sha256.New(), make([]int, 0, batchRows+8)
	flush := func() error {
		rows, err := rowsOf(ids)
		if err == nil {
			_, err = writer.Write(rows)
		}
		m.IDs += int64(len(ids))
		ids = ids[:0]
		return err
	}
	for offset := int64(0); offset < m.Length; offset += blockSize {
		block, err := fetch(offset)
		if err != nil {
			return err
		}
		hash.Write(block)
		if bytes.HasPrefix(zeros[:], block) {
			continue
		}
		for at, b := range block {
			for b = bits.Reverse8(b); b != 0; b &= b - 1 {
				ids = append(ids, (int(offset)+at)*8+bits.TrailingZeros8(b))
			}
			if len(ids) >= batchRows {
				if err := flush(); err != nil {
					return err
				}
			}
		}
	}
	if err := flush(); err != nil {
		return err
	}
	m.SHA256 = hex.EncodeToString(hash.Sum(nil))
	footer, err := json.Marshal(m)
	if err != nil {
		return err
	}
	writer.SetKeyValueMetadata(m.layout(), string(footer))
	return writer.Close()
}
