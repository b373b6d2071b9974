package zset

import (
	"errors"
	"math"
	"strconv"

	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/types/value"
)

// A sorted set is a count and then members, each followed by its score; or those in turn
// in a ziplist or a listpack, with the scores as text.
const (
	typeZsetText     = 3 // a score is its length in one byte, and text
	typeZset         = 5 // a score is eight bytes
	typeZsetZiplist  = 12
	typeZsetListpack = 17
)

// These lengths of a score's text stand for scores.
const (
	lengthNaN = 253 + iota
	lengthInfinity
	lengthMinusInfinity
)

const repeatedMember = "duplicate member"

// encode writes the highest score first, which Redis loads fastest.
func encode(e *codec.Encoder, o value.Object) {
	s := o.(*Set)
	e.Length(s.Len())
	s.Walk(0, s.Len(), true, func(entry Entry) bool {
		e.Element(entry.Member)
		e.Uint64(math.Float64bits(entry.Score))
		return e.Spill()
	})
}

// decode reads a sorted set. It returns nil for an empty one.
func decode(d *codec.Decoder, kind codec.Tag) value.Object {
	var loader *Loader
	switch kind {
	case typeZsetZiplist:
		loader = packedZset(d, codec.Ziplist)
	case typeZsetListpack:
		loader = packedZset(d, codec.Listpack)
	default:
		loader = plainZset(d, kind)
	}
	defer loader.Release()
	if !d.OK() {
		return nil
	}
	if s, distinct := loader.Finish(); d.Check(distinct, repeatedMember) && s.Len() > 0 {
		return s
	}
	return nil
}

// newZset makes room for count entries, but not for more than the input at hand could hold.
func newZset(d *codec.Decoder, count, inputLen int) *Loader {
	const leastEntry, most = 4, 1 << 15
	limits := Limits{Entries: d.Settings.ZsetMaxListpackEntries, Length: d.Settings.ZsetMaxListpackValue}
	return NewLoader(min(count, inputLen/leastEntry, most), limits)
}

func plainZset(d *codec.Decoder, kind codec.Tag) *Loader {
	count := d.AtMost(d.Number(), math.MaxInt, "count")
	loader := newZset(d, count, d.Buffered())
	for i := 0; i < count && d.OK(); i++ {
		addMember(d, loader, Entry{Member: d.String(&d.Field), Score: decodeScore(d, kind)})
	}
	return loader
}

func decodeScore(d *codec.Decoder, kind codec.Tag) float64 {
	if kind == typeZset {
		return math.Float64frombits(d.Uint64())
	}
	switch length := d.Byte(); length {
	case lengthNaN:
		return math.NaN()
	case lengthInfinity:
		return math.Inf(1)
	case lengthMinusInfinity:
		return math.Inf(-1)
	default:
		return parseScore(d.Take(int(length)))
	}
}

// parseScore returns NaN for text that is no number.
func parseScore(text []byte) float64 {
	if n, ok := codec.ParseInt(text); ok {
		return float64(n)
	}
	score, err := strconv.ParseFloat(string(text), 64)
	if errors.Is(err, strconv.ErrSyntax) {
		return math.NaN()
	}
	return score
}

func packedZset(d *codec.Decoder, walk codec.Walker) *Loader {
	const usualEntry = 8
	data := d.View(&d.Text)
	loader, isScore := newZset(d, len(data)/usualEntry, len(data)), false
	sound := walk(data, func(element []byte) {
		if isScore {
			addMember(d, loader, Entry{Member: d.Field, Score: parseScore(element)})
		} else {
			d.Field = append(d.Field[:0], element...)
		}
		isScore = !isScore
	})
	d.Check(sound && !isScore, codec.BadPacked)
	return loader
}

func addMember(d *codec.Decoder, loader *Loader, e Entry) {
	if d.Check(!math.IsNaN(e.Score), "a score is not a number") && d.Reserve(loader.Size()+Footprint([]Entry{e})) {
		d.Check(loader.Add(e), repeatedMember)
	}
}
