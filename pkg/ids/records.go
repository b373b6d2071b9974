package ids

import (
	"encoding/binary"
	"errors"
	"slices"
)

// MaxRecordLen is the most bytes that [Dict.AppendRecord] appends.
const MaxRecordLen = binary.MaxVarintLen16 + MaxIDLen

// forgottenLen stands in a record for the length of an id that has been forgotten.
const forgottenLen = MaxIDLen + 1

var (
	errRecord   = errors.New("it has a malformed id")
	errRepeated = errors.New("it has an id twice")
)

// AppendRecord appends what a file needs to know of an offset under [Dict.Len]: the length of its
// id as an unsigned varint, and then the id. For a forgotten id that is the length [MaxIDLen]+1 alone.
func (d *Dict) AppendRecord(dst []byte, offset uint32) []byte {
	start := len(dst)
	dst, found := d.AppendName(append(dst, 0), offset) // most lengths take one byte
	length := len(dst) - start - 1
	if !found {
		length = forgottenLen
	}
	var room [binary.MaxVarintLen16]byte
	return slices.Replace(dst, start, start+1, binary.AppendUvarint(room[:0], uint64(length))...)
}

// LoadRecords gives the next offsets to some whole records, so that a large dictionary can be
// loaded piece by piece. After an error, d may have taken some of them.
func (d *Dict) LoadRecords(records []byte) error {
	batch := make([][]byte, 0, window)
	for len(records) > 0 {
		length, n := binary.Uvarint(records)
		switch {
		case n > 0 && length == forgottenLen:
			records = records[n:]
		case n > 0 && length <= uint64(min(len(records)-n, MaxIDLen)):
			batch, records = append(batch, records[n:][:length]), records[n+int(length):]
		default:
			return errRecord
		}
		if length == forgottenLen || len(batch) == window || len(records) == 0 {
			if err := d.loadBatch(batch, length == forgottenLen); err != nil {
				return err
			}
			batch = batch[:0]
		}
	}
	return nil
}

func (d *Dict) loadBatch(ids [][]byte, thenForgotten bool) error {
	want := d.Len() + len(ids)
	switch err := d.AssignAll(ids, nil, func(int, uint32) {}); {
	case err != nil:
		return err
	case d.Len() != want:
		return errRepeated
	case !thenForgotten:
		return nil
	case d.Len() == MaxLen:
		return ErrFull
	}
	d.names.append(&key{kind: text | variant})
	d.forgotten++
	return nil
}
