package verify

import (
	"context"
	"fmt"
	"slices"
	"time"
)

const (
	// batchLen is how many small pieces are read in one round trip.
	batchLen = 512
	// maxDoubts is how many pieces may wait to be read again, so that they share the wait.
	maxDoubts = 50_000
	// A doubt is read at least minRounds more times, and is given up after patience times --wait.
	minRounds, patience = 4, 3
	roundGap            = 5 * time.Millisecond
)

// examine reads pieces for the first time.
func (c *comparison) examine(ctx context.Context, pieces []*piece) error {
	doubts, err := c.sift(ctx, pieces)
	if c.doubts = append(c.doubts, doubts...); err != nil || len(c.doubts) < maxDoubts {
		return err
	}
	return c.settle(ctx)
}

// sift reads pieces twice, and returns those that were not both equal and at rest.
func (c *comparison) sift(ctx context.Context, pieces []*piece) (doubts []*piece, err error) {
	for len(pieces) > 0 {
		n := 0
		for weight := 0; n < len(pieces) && weight < batchLen; n++ {
			weight += 1 + pieces[n].weight
		}
		for range 2 {
			if err := c.read(ctx, pieces[:n]); err != nil {
				return nil, err
			}
		}
		var types []*piece
		for _, p := range pieces[:n] {
			switch i := slices.IndexFunc(p.facts[:], func(f fact) bool { return f.unreadable }); {
			case i >= 0:
				c.tally.report(p.key, unchecked, p.facts[i].value)
			case p.changed || !p.equal(c.slack):
				doubts = append(doubts, p)
			case p.aspect == keyType:
				types = append(types, p)
			}
		}
		if err := c.explore(ctx, types); err != nil {
			return nil, err
		}
		pieces = pieces[n:]
	}
	return doubts, nil
}

// read brings the facts of pieces up to date. Neighbours in one key share a command.
func (c *comparison) read(ctx context.Context, pieces []*piece) error {
	facts := [2][]fact{make([]fact, len(pieces)), make([]fact, len(pieces))}
	err := c.servers.each(ctx, func(side int, s *server) error {
		for from, to := 0, 0; from < len(pieces); from = to {
			first := pieces[from]
			for to < len(pieces) && pieces[to].key == first.key && pieces[to].aspect == first.aspect {
				to++
			}
			first.read(s, pieces[from:to], facts[side][from:to])
		}
		return nil
	})
	for i, p := range pieces {
		now := [2]fact{facts[0][i], facts[1][i]}
		if p.changed, p.facts = now != p.facts, now; p.changed {
			p.since = time.Time{}
		}
	}
	return err
}

// reread is sift after a short gap. It also returns where the follower was before, and the leader after.
func (c *comparison) reread(ctx context.Context, doubts []*piece) (left []*piece, behind, ahead int64, err error) {
	time.Sleep(roundGap)
	if behind, _, err = c.servers.offsets(ctx); err == nil {
		left, err = c.sift(ctx, doubts)
	}
	if err == nil {
		_, ahead, err = c.servers.offsets(ctx)
	}
	return left, behind, ahead, err
}

// settle reads the doubts until each has a verdict. Keys whose types turn out equal may leave new ones.
func (c *comparison) settle(ctx context.Context) error {
	doubts, start := c.doubts, time.Now()
	c.doubts = nil
	for round := 1; len(doubts) > 0; round++ {
		began := time.Now()
		left, behind, ahead, err := c.reread(ctx, doubts)
		if err != nil {
			return err
		}
		var proven []*piece
		for _, p := range left {
			if p.since.IsZero() {
				p.since, p.offset = time.Now(), ahead
			}
			p.rested = began.Sub(p.since) >= c.wait
			if round >= minRounds && p.rested && behind >= p.offset {
				proven = append(proven, p)
			}
		}
		if err := c.convict(ctx, proven); err != nil {
			return err
		}
		doubts = slices.DeleteFunc(left, func(p *piece) bool { return p.key.verdict == different })
		if round >= minRounds && began.Sub(start) >= patience*c.wait {
			break
		}
	}
	doubts, err := c.arbitrate(ctx, doubts)
	for _, p := range doubts {
		c.tally.report(p.key, unsettled, p.obstacle())
	}
	return err
}

// arbitrate holds the primary's writes for --pause, if it may, and returns the doubts that
// are left. Servers that stand at the same offset must be equal, so there is no need to wait.
// The pause is left to run out, because ending it would end an operator's too.
func (c *comparison) arbitrate(ctx context.Context, doubts []*piece) ([]*piece, error) {
	if c.primary == nil || len(doubts) == 0 {
		return doubts, nil
	}
	if err := c.primary.conn.Do(ctx, "CLIENT", "PAUSE", c.pause.Milliseconds(), "WRITE").Err(); err != nil {
		return doubts, fmt.Errorf("server %s: CLIENT PAUSE: %w", c.primary.name, err)
	}
	// Keys still expire, and not at quite the same moment on both, so one round is not enough.
	for end, stillRounds := time.Now().Add(c.pause), 0; stillRounds < minRounds; {
		if len(doubts) == 0 || time.Now().After(end) {
			return doubts, nil
		}
		left, behind, ahead, err := c.reread(ctx, doubts)
		if err != nil {
			return nil, err
		}
		doubts, stillRounds = left, stillRounds+1
		if behind != ahead || ahead == 0 || slices.ContainsFunc(doubts, func(p *piece) bool { return p.changed }) {
			stillRounds = 0
		}
	}
	return nil, c.convict(ctx, doubts)
}
