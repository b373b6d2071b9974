package iddict

import (
	"encoding/binary"

	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/ids"
)

// A dictionary of ids is a value of the module type "BLid-dict", version 1. Its fields are
//
//	unsigned   the number of ids, at least one
//	           then, until there have been so many:
//	string       a block of at most 8,192 bytes, with one or more whole ids
//
// The ids are distinct and in the order of their offsets. Each is its length, as an
// unsigned LEB128 varint, and then its bytes. The index is not stored, because its
// hash is a secret of the process. Redis can check a file that has one but will not load it.
const blockLen = 8192

var tag = codec.ModuleTag(name, 1)

func encode(e *codec.Encoder, o value.Object) {
	dict := o.(Value).Dict
	e.Unsigned(uint64(dict.Len()))
	var room [ids.MaxIDLen]byte
	for offset := 0; offset < dict.Len() && e.Spill(); {
		block := e.Scratch[:0]
		for ; offset < dict.Len() && len(block)+binary.MaxVarintLen16+ids.MaxIDLen <= blockLen; offset++ {
			id, _ := dict.AppendName(room[:0], uint32(offset))
			block = append(binary.AppendUvarint(block, uint64(len(id))), id...)
		}
		e.Scratch = block
		e.StringField()
		e.String(block)
	}
}

const badDict = "malformed dictionary of ids"

func decode(d *codec.Decoder, _ codec.Tag) value.Object {
	dict, count := ids.New(), d.AtMost(d.Unsigned(), ids.MaxLen, "number of ids")
	var batch [][]byte
	for d.Check(count > 0, badDict) && dict.Len() < count {
		block := d.StringField(blockLen, &d.Text)
		batch = splitIDs(d, batch[:0], block)
		total := dict.Len() + len(batch)
		if d.Check(len(batch) > 0 && total <= count, badDict) {
			d.Fail(dict.AssignAll(batch, nil, func(int, uint32) {}))
			d.Check(dict.Len() == total, "repeated id in a dictionary")
			d.Reserve(dict.Size())
		}
	}
	return Value{Dict: dict}
}

// splitIDs appends the ids of a block to batch.
func splitIDs(d *codec.Decoder, batch [][]byte, block []byte) [][]byte {
	for len(block) > 0 {
		length, n := binary.Uvarint(block)
		if !d.Check(n > 0 && length <= uint64(len(block)-n), badDict) {
			break
		}
		end := n + int(length)
		batch, block = append(batch, block[n:end]), block[end:]
	}
	return batch
}
