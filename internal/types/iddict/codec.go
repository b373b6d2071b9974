package iddict

import (
	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/ids"
)

// A dictionary of ids is a value of the module type "BLid-dict". Its fields are
//
//	unsigned   the number of offsets, at least one
//	           then, until there have been so many:
//	string       a block of at most 8,192 bytes, with one or more whole records
//
// The records are in the order of their offsets. Each is an id's length, as an unsigned
// LEB128 varint, and then its bytes. The ids are distinct. The index is not stored, because
// its hash is a secret of the process. Redis can check a file that has one but will not load it.
//
// Version 2 is written once an id has been forgotten. The record of such an offset is
// the length 1,025 and no bytes.
const blockLen = 8192

var (
	completeTag  = codec.ModuleTag(name, 1)
	forgottenTag = codec.ModuleTag(name, 2)
)

func chooseForm(o value.Object, _ codec.Format) codec.Tag {
	if o.(Value).Forgotten() > 0 {
		return forgottenTag
	}
	return completeTag
}

func encode(e *codec.Encoder, o value.Object) {
	dict := o.(Value).Dict
	e.Unsigned(uint64(dict.Len()))
	for offset := 0; offset < dict.Len() && e.Spill(); {
		block := e.Scratch[:0]
		for ; offset < dict.Len() && len(block)+ids.MaxRecordLen <= blockLen; offset++ {
			block = dict.AppendRecord(block, uint32(offset))
		}
		e.Scratch = block
		e.StringField()
		e.String(block)
	}
}

const badDict = "malformed dictionary of ids"

func decode(d *codec.Decoder, tag codec.Tag) value.Object {
	dict, count := ids.New(), d.AtMost(d.Unsigned(), ids.MaxLen, "number of ids")
	for d.Check(count > 0, badDict) && dict.Len() < count {
		block := d.StringField(blockLen, &d.Text)
		if err := dict.LoadRecords(block); err != nil {
			d.Failf("%s: %w", badDict, err)
		}
		d.Check(len(block) > 0 && dict.Len() <= count && (tag == forgottenTag || dict.Forgotten() == 0), badDict)
		d.Reserve(dict.Size())
	}
	return Value{Dict: dict}
}
