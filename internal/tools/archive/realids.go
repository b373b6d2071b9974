package archive

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/bitloom/bitloom/internal/tools/dictionary"
)

// A namedRow also has the id that a dictionary gave the offset to, or null if that was forgotten.
type namedRow struct {
	Key    string  `parquet:"key,dict"`
	ID     int64   `parquet:"id,delta"`
	RealID *string `parquet:"real_id,optional"`
}

// A realIDHash sums up the real_id column. Each value comes after its length, which is -1 for a null.
type realIDHash struct {
	hash.Hash
	scratch []byte
}

func (h *realIDHash) add(id []byte, known bool) {
	length := int64(len(id))
	if !known {
		length = -1
	}
	h.scratch = append(binary.AppendVarint(h.scratch[:0], length), id...)
	h.Write(h.scratch)
}

func (h *realIDHash) String() string { return hex.EncodeToString(h.Sum(nil)) }

// writeNamed is writePlain with real ids.
func writeNamed(ctx context.Context, out io.Writer, m *manifest, fetch source, dict dictionary.Dictionary) error {
	key, sum := label(string(m.Key)), realIDHash{Hash: sha256.New()}
	return write(out, m, fetch, func(ids []int) ([]namedRow, error) {
		realIDs, err := lookUp(ctx, dict, ids)
		rows := make([]namedRow, len(realIDs))
		for i, realID := range realIDs {
			rows[i] = namedRow{key, int64(ids[i]), realID}
			if realID == nil {
				sum.add(nil, false)
			} else {
				sum.add([]byte(*realID), true)
			}
		}
		m.RealIDsSHA256 = sum.String()
		return rows, err
	})
}

// lookUp returns the real ids of ascending offsets, as the real_id column has them.
func lookUp(ctx context.Context, dict dictionary.Dictionary, offsets []int) ([]*string, error) {
	realIDs, lastUnknown := make([]*string, 0, len(offsets)), -1
	for name, err := range dict.Names(ctx, slices.Values(offsets)) {
		switch {
		case err != nil:
			return nil, err
		case name.Known:
			realIDs = append(realIDs, new(label(name.ID)))
		default:
			realIDs, lastUnknown = append(realIDs, nil), name.Offset
		}
	}
	if lastUnknown < 0 {
		return realIDs, nil
	}
	return realIDs, dict.CheckOffset(ctx, lastUnknown)
}

// checkRealIDs compares the real_id column with its checksum.
func (r *reader) checkRealIDs() error {
	sum := realIDHash{Hash: sha256.New()}
	for values, err := range r.column("real_id", parquet.ByteArray) {
		if err != nil {
			return err
		}
		for i := range values {
			sum.add(values[i].ByteArray(), !values[i].IsNull())
		}
	}
	if sum.String() != r.RealIDsSHA256 {
		return errChecksum
	}
	return nil
}

// agreesWith refuses a dictionary that has since been rebuilt, in which the file's offsets mean other people.
func (r *reader) agreesWith(ctx context.Context, dict dictionary.Dictionary) error {
	stored := parquet.NewGenericReader[namedRow](r.file)
	defer stored.Close()
	for rows := make([]namedRow, batchRows); ; {
		n, readErr := stored.Read(rows)
		offsets := make([]int, n)
		for i := range offsets {
			offsets[i] = int(rows[i].ID)
		}
		current, err := lookUp(ctx, dict, offsets)
		if err != nil {
			return err
		}
		for i, realID := range current {
			if realID != nil && (rows[i].RealID == nil || *rows[i].RealID != *realID) {
				return refusal(fmt.Sprintf("offset %d has another id in the file than in the dictionary %q", offsets[i], dict.Key()))
			}
		}
		if errors.Is(readErr, io.EOF) {
			return nil
		} else if readErr != nil {
			return fmt.Errorf("%w: %w", errDamaged, readErr)
		}
	}
}
