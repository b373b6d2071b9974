package stream

import (
	"github.com/bitloom/bitloom/internal/base/feature"
	"github.com/bitloom/bitloom/internal/base/notify"
	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/types/value"
)

// The forms of a stream. Each adds to the one before.
const (
	formRedis5    codec.Tag = 15
	formCounters  codec.Tag = 19 // Redis 7.0: the counters from which lag is worked out
	formActivity  codec.Tag = 21 // Redis 7.2: when each consumer was last active
	formProducers codec.Tag = 26 // Redis 8.6: idempotent IDs
	formReleases  codec.Tag = 27 // Redis 8.8: pending entries that have been given back
)

// Type describes a Stream.
var Type = &value.Type{
	Name:     "stream",
	Label:    "stream",
	Encoding: func(value.Object) string { return "stream" },
	Events:   notify.Stream,
	Eviction: value.Evictable,
	Forms: []value.Form{
		form(formRedis5, 9, feature.None),
		form(formCounters, 10, feature.None),
		withFallback(form(formActivity, 11, feature.None), form(formCounters, 10, feature.None)),
		form(formProducers, 13, feature.NewStreams),
		form(formReleases, 14, feature.NewStreams),
	},
	ChooseForm: oldestForm,
	Digest:     digest,
	Expiry: &value.Expiry{
		Next: func(o value.Object) int64 { return o.(*Stream).dedup.due },
		Remove: func(o value.Object, now int64) ([][]byte, value.Object) {
			o.(*Stream).forgetExpired(now)
			return nil, o
		},
	},
}

// Type implements value.Object.
func (*Stream) Type() *value.Type { return Type }

func form(tag codec.Tag, version int, needs feature.Set) value.Form {
	return value.Form{Tag: tag, Version: version, Needs: needs, Decode: decode,
		Encode: func(e *codec.Encoder, o value.Object) { encoder{e, tag}.stream(o.(*Stream)) }}
}

func withFallback(f, older value.Form) value.Form {
	f.Fallback = &older
	return f
}

// oldestForm returns the first form that loses nothing.
func oldestForm(o value.Object, _ codec.Format) codec.Tag {
	s, tag := o.(*Stream), formRedis5
	if s.length == 0 || s.Added != int64(s.length) || s.MaxDeletedID != (ID{}) || s.groups.count > 0 {
		tag = formCounters
	}
	if s.dedup.window != DefaultWindow || s.DedupStats() != (DedupStats{}) {
		tag = formProducers
	}
	for _, g := range s.Groups {
		if g.released > 0 {
			return formReleases
		}
		for c := range g.Consumers {
			if c.Active != c.Seen {
				tag = max(tag, formActivity)
			}
		}
	}
	return tag
}

// digest keeps to what a log of any Redis gives back as its snapshot does. So it leaves out times, counters,
// idle consumers, idempotent IDs, and where the nodes end.
func digest(o value.Object, _ int64) uint64 {
	s := o.(*Stream)
	var sum uint64
	mix := func(text []byte, id ID) { sum = value.Hash(text, int64(sum), int64(id.Millis), int64(id.Seq)) }
	mix(nil, s.LastID)
	var room Digits
	for e := range s.Forward(Everything) {
		for range e.Fields {
			mix(e.Name(&room), e.ID)
			mix(e.Value(&room), e.ID)
		}
	}
	for called, g := range s.Groups {
		mix([]byte(called), g.LastID)
		for id, d := range g.PendingIn(Everything, nil) {
			mix([]byte(d.Consumer), id)
		}
	}
	return sum
}
