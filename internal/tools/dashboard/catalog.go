package dashboard

import (
	"context"
	"sync"
	"time"

	"github.com/bitloom/bitloom/internal/tools/cli"
	"github.com/bitloom/bitloom/internal/tools/report"
)

// A scan reads the name of every key on the server, so its result is kept this many times as long as it took.
const scanRest = 100

// A catalog is a pattern that visitors may split by, and the segments that match it.
type catalog struct {
	pattern string

	mu       sync.Mutex
	segments []report.Segment
	expiry   time.Time
}

func (c *catalog) find(ctx context.Context, server *cli.Server) ([]report.Segment, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if start := time.Now(); !start.Before(c.expiry) {
		segments, err := report.FindSegments(ctx, server, c.pattern)
		if err != nil {
			return nil, err
		}
		c.segments, c.expiry = segments, time.Now().Add(scanRest*time.Since(start))
	}
	return c.segments, nil
}
