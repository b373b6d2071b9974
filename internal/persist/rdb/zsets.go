package rdb

import (
	"errors"
	"math"
	"strconv"

	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/internal/types/zset"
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

func isZset(kind byte) bool {
	return kind == typeZsetText || kind == typeZset || kind == typeZsetZiplist || kind == typeZsetListpack
}

// zset writes the highest score first, which Redis loads fastest.
func (e *encoder) zset(s *zset.Set) {
	e.length(s.Len())
	s.Walk(0, s.Len(), true, func(entry zset.Entry) bool {
		e.element(entry.Member)
		e.uint64(math.Float64bits(entry.Score))
		return e.spill()
	})
}

// zset reads a sorted set. It returns nil for an empty one.
func (d *decoder) zset(kind byte) value.Object {
	var loader *zset.Loader
	switch kind {
	case typeZsetZiplist:
		loader = d.packedZset(ziplist)
	case typeZsetListpack:
		loader = d.packedZset(listpack)
	default:
		loader = d.plainZset(kind)
	}
	defer loader.Release()
	if !d.ok() {
		return nil
	}
	if s, distinct := loader.Finish(); d.check(distinct, repeatedMember) && s.Len() > 0 {
		return s
	}
	return nil
}

// newZset makes room for count entries, but not for more than the input at hand could hold.
func (d *decoder) newZset(count int, input []byte) *zset.Loader {
	const leastEntry, most = 4, 1 << 15
	limits := zset.Limits{Entries: d.Settings.ZsetMaxListpackEntries, Length: d.Settings.ZsetMaxListpackValue}
	return zset.NewLoader(min(count, len(input)/leastEntry, most), limits)
}

func (d *decoder) plainZset(kind byte) *zset.Loader {
	count := d.atMost(d.number(), math.MaxInt, "count")
	loader := d.newZset(count, d.buffer[d.at:])
	for i := 0; i < count && d.ok(); i++ {
		d.addMember(loader, zset.Entry{Member: d.string(&d.field), Score: d.score(kind)})
	}
	return loader
}

func (d *decoder) score(kind byte) float64 {
	if kind == typeZset {
		return math.Float64frombits(d.uint64())
	}
	switch length := d.byte(); length {
	case lengthNaN:
		return math.NaN()
	case lengthInfinity:
		return math.Inf(1)
	case lengthMinusInfinity:
		return math.Inf(-1)
	default:
		return parseScore(d.take(int(length)))
	}
}

// parseScore returns NaN for text that is no number.
func parseScore(text []byte) float64 {
	if n, ok := resp.ParseInt(text); ok {
		return float64(n)
	}
	score, err := strconv.ParseFloat(string(text), 64)
	if errors.Is(err, strconv.ErrSyntax) {
		return math.NaN()
	}
	return score
}

func (d *decoder) packedZset(walk walker) *zset.Loader {
	const usualEntry = 8
	data := d.view(&d.text)
	loader, isScore := d.newZset(len(data)/usualEntry, data), false
	sound := walk(data, func(element []byte) {
		if isScore {
			d.addMember(loader, zset.Entry{Member: d.field, Score: parseScore(element)})
		} else {
			d.field = append(d.field[:0], element...)
		}
		isScore = !isScore
	})
	d.check(sound && !isScore, badPacked)
	return loader
}

func (d *decoder) addMember(loader *zset.Loader, e zset.Entry) {
	if d.check(!math.IsNaN(e.Score), "a score is not a number") && d.admit(loader.Size()+zset.Footprint([]zset.Entry{e})) {
		d.check(loader.Add(e), repeatedMember)
	}
}
