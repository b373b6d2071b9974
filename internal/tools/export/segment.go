package export

import (
	"context"
	"iter"
	"math"

	"github.com/redis/go-redis/v9"

	"github.com/bitloom/bitloom/internal/tools/cli"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// windowsSize is how many bytes of all the keys together are fetched at a time.
const windowsSize = 2 << 20

// A segment is the offsets that a query selects from keys.
type segment struct {
	server *cli.Server
	keys   []string
	query  *bitmap.Query
	err    error // why offsets ended early
}

// offsets passes over the stretches in which no key has a bit, since no query selects anything there.
func (s *segment) offsets(ctx context.Context) iter.Seq[int] {
	return func(yield func(int) bool) {
		for start := int64(0); start != math.MaxInt64; {
			selected, next, err := s.window(ctx, start)
			if s.err = err; err != nil {
				return
			}
			for offset := range selected.Offsets(true, 0, 8*selected.Len()) {
				if !yield(8*int(start) + offset) {
					return
				}
			}
			start = next
		}
	}
}

// window reads all the keys in one transaction, so that each id is judged at one instant.
// It also returns the next byte in which a key has a bit, or math.MaxInt64.
func (s *segment) window(ctx context.Context, start int64) (selected *bitmap.Bitmap, next int64, err error) {
	end := start + int64(max(windowsSize/len(s.keys), bitmap.ChunkLen))
	windows, nextBits := make([]*redis.StringCmd, len(s.keys)), make([]*redis.IntCmd, len(s.keys))
	_, err = s.server.TxPipelined(ctx, func(pipe redis.Pipeliner) error {
		for i, key := range s.keys {
			windows[i], nextBits[i] = pipe.GetRange(ctx, key, start, end-1), pipe.BitPos(ctx, key, 1, end)
		}
		return nil
	})
	if err != nil {
		return nil, 0, err
	}
	var group bitmap.Group
	next = math.MaxInt64
	for i := range s.keys {
		group.Bitmaps = append(group.Bitmaps, bitmap.FromBytes([]byte(windows[i].Val())))
		if bit := nextBits[i].Val(); bit >= 0 {
			next = min(next, bit/8)
		}
	}
	return group.Select(s.query), next, nil
}
