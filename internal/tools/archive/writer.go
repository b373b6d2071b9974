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

// write encodes the string whose blocks fetch returns, and fills in the manifest's count and hash.
func write(out io.Writer, m *manifest, fetch func(offset int64) ([]byte, error)) error {
	writer := parquet.NewGenericWriter[row](out, parquet.Compression(&parquet.Zstd), parquet.MaxRowsPerRowGroup(groupRows))
	key, hash, rows := label(string(m.Key)), sha256.New(), make([]row, 0, batchRows+8)
	flush := func() error {
		_, err := writer.Write(rows)
		m.IDs += int64(len(rows))
		rows = rows[:0]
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
				rows = append(rows, row{key, (offset+int64(at))*8 + int64(bits.TrailingZeros8(b))})
			}
			if len(rows) >= batchRows {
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
	writer.SetKeyValueMetadata(manifestKey, string(footer))
	return writer.Close()
}
