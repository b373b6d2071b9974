package rdb

import (
	"errors"
	"math"
	"strconv"

	"github.com/bitloom/bitloom/internal/value"
	"github.com/bitloom/bitloom/internal/zset"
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

func isZset(kind byte) bool {
	return kind == typeZsetText || kind == typeZset || kind == typeZsetZiplist || kind == typeZsetListpack
}

// zset writes the highest score first, which Redis loads fastest.
func (e *encoder) zset(s *zset.Set) {
	e.length(s.Len())
	s.Walk(0, s.Len(), true, func(entry zset.Entry) bool {
		e.string(entry.Member)
		e.uint64(math.Float64bits(entry.Score))
		return e.spill()
	})
}

// zset reads a sorted set. It returns nil for an empty one.
func (d *decoder) zset(kind byte) value.Object {
	s := new(zset.Set)
	switch kind {
	case typeZsetZiplist:
		d.packedZset(s, ziplist)
	case typeZsetListpack:
		d.packedZset(s, listpack)
	default:
		count := d.atMost(d.number(), math.MaxInt, "count")
		for i := 0; i < count && d.ok(); i++ {
			d.putMember(s, zset.Entry{Member: d.string(&d.field), Score: d.score(kind)}, count)
		}
	}
	if s.Len() == 0 {
		return nil
	}
	return s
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
	score, err := strconv.ParseFloat(string(text), 64)
	if errors.Is(err, strconv.ErrSyntax) {
		return math.NaN()
	}
	return score
}

func (d *decoder) packedZset(s *zset.Set, walk walker) {
	data, count := d.packedEntries(walk, 2)
	if !d.ok() {
		return
	}
	isScore := false
	walk(data, func(element []byte) {
		if isScore {
			d.putMember(s, zset.Entry{Member: d.field, Score: parseScore(element)}, count)
		} else {
			d.field = append(d.field[:0], element...)
		}
		isScore = !isScore
	})
}

// putMember adds one of count entries.
func (d *decoder) putMember(s *zset.Set, e zset.Entry, count int) {
	limits := zset.Limits{Entries: d.Settings.ZsetMaxListpackEntries, Length: d.Settings.ZsetMaxListpackValue}
	s.Expect(count, limits)
	if d.check(!math.IsNaN(e.Score), "a score is not a number") &&
		d.admit(s.Size()+zset.Footprint([]zset.Entry{e})) && !s.Put(e, limits) {
		d.failf("duplicate member %.100q", e.Member)
	}
}
