package cli

import (
	"context"
	"regexp"
	"slices"

	"github.com/redis/go-redis/v9"
)

// A Kind is what a key holds, in words that fit a message.
type Kind string

// The server has one type for bitmaps and HyperLogLogs, so the first bytes tell them apart.
const (
	Empty       Kind = "nothing"
	Bitmap      Kind = "a bitmap"
	HyperLogLog Kind = "a HyperLogLog"
	OtherType   Kind = "another type of value"
)

// sketchHeader is the magic, either encoding, and three unused bytes.
var sketchHeader = regexp.MustCompile("^HYLL[\x00\x01]\x00{3}")

// IsHyperLogLog judges a string by its start.
func IsHyperLogLog(start string) bool { return sketchHeader.MatchString(start) }

// Kinds says what each key holds, in all its parts.
func (s *Server) Kinds(ctx context.Context, names []string) ([]Kind, error) {
	if s.Parts == 0 {
		return s.kindsOf(ctx, names)
	}
	var all []Kind
	for some := range slices.Chunk(names, 1+10_000/s.Parts.Len()) {
		var keys []string
		for _, name := range some {
			for part := range s.Parts.Len() {
				keys = append(keys, s.Parts.Key(name, part))
			}
		}
		kinds, err := s.kindsOf(ctx, keys)
		if err != nil {
			return nil, err
		}
		for ofParts := range slices.Chunk(kinds, s.Parts.Len()) {
			all = append(all, commonKind(ofParts))
		}
	}
	return all, s.checkNoMoreParts(ctx, names)
}

func commonKind(kinds []Kind) Kind {
	common := Empty
	for _, kind := range kinds {
		if common == Empty {
			common = kind
		} else if kind != Empty && kind != common {
			return OtherType
		}
	}
	return common
}

func (s *Server) kindsOf(ctx context.Context, keys []string) ([]Kind, error) {
	pipe, starts := s.Pipeline(), make([]*redis.StringCmd, len(keys))
	for i, key := range keys {
		starts[i] = pipe.GetRange(ctx, key, 0, 7)
	}
	if _, err := pipe.Exec(ctx); err != nil && !redis.HasErrorPrefix(err, "WRONGTYPE") {
		return nil, err
	}
	kinds := make([]Kind, len(keys))
	for i, reply := range starts {
		switch start, err := reply.Result(); {
		case redis.HasErrorPrefix(err, "WRONGTYPE"):
			kinds[i] = OtherType
		case err != nil:
			return nil, err
		case start == "":
			kinds[i] = Empty
		case IsHyperLogLog(start):
			kinds[i] = HyperLogLog
		default:
			kinds[i] = Bitmap
		}
	}
	return kinds, nil
}
