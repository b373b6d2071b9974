package rdb

import (
	"github.com/bitloom/bitloom/internal/base/feature"
	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
)

// redis7Version is the newest version that Redis 7.0 reads.
const redis7Version = 10

// Needs returns what a replica must support to restore a payload. It looks only at the
// ends of the payload, which may be malformed. Extensions stand for a version or a form
// that WritePayload would avoid.
func Needs(payload []byte) feature.Set {
	end := len(payload) - versionLen - checksumLen
	if end < 1 {
		return feature.None
	}
	needs := feature.Extensions.If(le.Uint16(payload[end:]) > redis7Version)
	form := plainForms[payload[0]]
	if payload[0] == codec.TypeModule {
		var d codec.Decoder
		d.FromBytes(payload[1:end])
		form = moduleForms[codec.Tag(d.Number())]
	}
	if form != nil {
		needs |= form.Needs
	}
	return needs
}
