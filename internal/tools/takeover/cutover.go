package takeover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"
)

const (
	// lastPause leaves time to move the clients and stop Redis.
	lastPause = 24 * time.Hour
	pollGap   = 10 * time.Millisecond
)

// awaitCopies waits for as long as a copy takes, but not for a link that stays down.
func (m *move) awaitCopies(ctx context.Context) error {
	for _, p := range m.pairs {
		for deadline := time.Now().Add(m.wait); ; time.Sleep(pollGap) {
			info, err := p.to.replication(ctx)
			if err != nil {
				return err
			}
			if info["master_link_status"] == "up" {
				break
			}
			if info["master_sync_in_progress"] == "1" {
				deadline = time.Now().Add(m.wait)
			} else if time.Now().After(deadline) {
				return fmt.Errorf("%s has no link to %s, and its log says why. It logs in with its masteruser and masterauth", p.to, p.from)
			}
		}
	}
	return nil
}

// cutOver never lets both clusters take writes. If it fails before the promotion, Redis goes on.
func (m *move) cutOver(ctx context.Context) error {
	if err := m.drain(ctx); err != nil {
		for _, p := range m.pairs {
			err = errors.Join(err, p.from.blame(p.from.ClientUnpause(context.WithoutCancel(ctx)).Err()))
		}
		return fmt.Errorf("%w\nNothing has been switched", err)
	}
	ctx = context.WithoutCancel(ctx)
	first := m.pairs[0].to
	if err := cmp.Or(first.blame(first.Do(ctx, "CLUSTER", "FOLLOW", "NO", "ONE").Err()), m.spreadMap(ctx)); err != nil {
		return fmt.Errorf("%w\nRedis holds its writes, and Bitloom may or may not have taken over. To finish, send any of its nodes CLUSTER FOLLOW NO ONE", err)
	}
	for _, standby := range m.standbys { // it would be elected as Redis is shut down
		if err := pause(ctx, standby, lastPause); err != nil {
			fmt.Fprintf(os.Stderr, "Shut this replica down first, since it could not be paused: %v\n", err)
		}
	}
	return nil
}

// drain returns once Bitloom has every write that Redis will ever take. The first pause
// is short, so that it runs out soon if the tool is killed.
func (m *move) drain(ctx context.Context) error {
	for _, length := range []time.Duration{m.wait, lastPause} {
		deadline := time.Now().Add(m.wait)
		for _, p := range m.pairs {
			if err := pause(ctx, p.from, length); err != nil {
				return err
			}
		}
		for _, p := range m.pairs {
			if err := p.awaitLevel(ctx, deadline); err != nil {
				return err
			}
		}
	}
	return m.checkSources(ctx)
}

func pause(ctx context.Context, s shard, length time.Duration) error {
	return s.blame(s.Do(ctx, "CLIENT", "PAUSE", length.Milliseconds(), "WRITE").Err())
}

func (p pair) awaitLevel(ctx context.Context, deadline time.Time) error {
	from, err := p.from.replication(ctx)
	if err != nil {
		return err
	}
	written, err := strconv.ParseInt(from["master_repl_offset"], 10, 64)
	if err != nil {
		return p.from.blame(err)
	}
	for ; time.Now().Before(deadline); time.Sleep(pollGap) {
		to, err := p.to.replication(ctx)
		applied, _ := strconv.ParseInt(to["master_repl_offset"], 10, 64)
		if err != nil || to["master_link_status"] == "up" && to["master_replid"] == from["master_replid"] && applied >= written {
			return err
		}
	}
	return fmt.Errorf("%s did not catch up with %s within --wait", p.to, p.from)
}
