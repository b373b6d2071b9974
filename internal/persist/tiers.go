package persist

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/persist/cold"
	"github.com/bitloom/bitloom/internal/persist/disk"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

const (
	// headroomShare of the memory for data is kept free, so that writes seldom wait for the disk.
	headroomShare = 8
	// One command may take one part in bufferShare of the machine to read cold files.
	bufferShare, maxBufferSize = 32, 128 << 20
	// freezeRetry is how long the disk is left alone after it has refused a file.
	freezeRetry = 2 * time.Second
	// Moving takes about one part in moveShare of the time, if it can wait.
	moveShare = 25
	// The search for bitmaps takes one part in so many of a core: with cold-after, and only for INFO.
	searchShare, idleSearchShare = 20, 200
)

// TierStatus is what the latest search found.
type TierStatus struct {
	// Bitmaps counts the long strings in each tier, and Memory is what they hold of that.
	Bitmaps, Memory [keyspace.Tiers]int
	// ColdBytes is how much of the cold ones is on disk.
	ColdBytes int
	// Trouble is why a bitmap cannot go cold, come back or be read.
	Trouble error
}

type coldState struct {
	files   *cold.Files
	owned   atomic.Bool // the files in the directory are those of this server's data
	unnamed atomic.Bool // the snapshot or the log may not name every file yet
	loaded  atomic.Bool // a file that was loaded has named one
	failure atomic.Pointer[freezeFailure]
	// leftovers are deleted before a load writes its first file.
	leftovers atomic.Pointer[[]string]
}

type freezeFailure struct {
	err error
	at  time.Time
}

// ColdMinSize implements keyspace.Freezer.
func (m *Manager) ColdMinSize() (size int, on bool) {
	s := m.Settings.Get()
	return s.ColdMinSize, s.ColdAfter > 0
}

// Freeze implements keyspace.Freezer.
func (m *Manager) Freeze(clone *bitmap.Bitmap) (frozen *bitmap.Frozen, err error) {
	if last := m.cold.failure.Load(); last != nil && time.Since(last.at) < freezeRetry {
		return nil, last.err
	}
	dir, err := m.claimColdDir()
	if leftovers := m.cold.leftovers.Swap(nil); leftovers != nil {
		_ = m.removeUnsaved(dir, *leftovers) // or they go with the other unused files
	}
	if err == nil {
		err = m.cold.files.Create(dir, func(out disk.File, file *bitmap.ColdFile) (err error) {
			paced := &pacedFile{ctx: context.Background(), file: out}
			frozen, err = clone.Freeze(paced, file)
			return cmp.Or(err, paced.awaitSync())
		})
	}
	if _, unreadable := errors.AsType[*bitmap.ReadError](err); err == nil {
		m.cold.failure.Store(nil)
		m.cold.unnamed.Store(true)
	} else if !unreadable {
		m.cold.failure.Store(&freezeFailure{fmt.Errorf("cannot write a cold file: %w", err), time.Now()})
	}
	return frozen, err
}

// claimColdDir returns dir, which cannot change from then on.
func (m *Manager) claimColdDir() (dir string, err error) {
	m.cold.owned.Store(true)
	return m.Settings.Get().Dir, m.lockDir()
}

// applyToTiers refuses settings that would cut cold bitmaps off.
func (m *Manager) applyToTiers(next *config.Settings) error {
	switch now := m.Settings.Get(); {
	case next.Dir != now.Dir && (now.ColdAfter > 0 || m.cold.files.AnyInUse()):
		return errors.New("set cold-after to 0, and wait for the cold bitmaps to come back, before changing dir")
	case next.ColdAfter == 0 && now.ColdAfter > 0:
		if onDisk := m.coldBytes(); onDisk > 0 && int64(onDisk) > m.Store.Budget.Room(memory.Write) {
			return fmt.Errorf("the cold bitmaps need %d bytes, which do not fit in memory", onDisk)
		}
	case next.Dir != now.Dir:
		m.cold.owned.Store(false)
	}
	m.Store.RetryFreezing()
	return nil
}

// coldBytes searches anew, because the status may be from before a load. That serves only if shards are busy.
func (m *Manager) coldBytes() (onDisk int) {
	if m.Store.NewLocker().FindBitmaps(tick, func(b keyspace.BitmapInfo) { onDisk += b.ColdSize }) {
		return onDisk
	}
	return max(onDisk, m.Status().Tiers.ColdBytes)
}

// runTiers calls MoveTiers until ctx ends.
func (m *Manager) runTiers(ctx context.Context) {
	var searched time.Time
	var took time.Duration
	for last := m.Settings.Get(); ; {
		s := m.Settings.Get()
		interval, share := time.Second, time.Duration(idleSearchShare)
		if s.ColdAfter > 0 {
			interval, share = min(interval, s.ColdAfter), searchShare
		}
		if s.ColdAfter > 0 && m.lacksHeadroom() {
			interval = 0
		}
		if s.ColdAfter != last.ColdAfter || time.Since(searched) >= max(interval, share*took) {
			took = m.MoveTiers(ctx)
			searched, last = time.Now(), s
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(min(tick, cmp.Or(s.ColdAfter, tick))):
		}
	}
}

func (m *Manager) lacksHeadroom() bool {
	room := m.Store.Budget.Room(memory.Write)
	return room < (room+m.Store.Budget.Data())/headroomShare
}

// MoveTiers looks at every bitmap once. It moves those that are due, and deletes the files that nothing
// needs. It returns how long it took, apart from the moving.
func (m *Manager) MoveTiers(ctx context.Context) time.Duration {
	if m.Loading() {
		return 0
	}
	l, after, start := m.Store.NewLocker(), m.Settings.Get().ColdAfter, time.Now()
	var status TierStatus
	var movable, failed []keyspace.BitmapInfo
	files := map[string]keyspace.Place{}
	whole := l.FindBitmaps(tick, func(b keyspace.BitmapInfo) {
		status.Bitmaps[b.Tier]++
		status.Memory[b.Tier] += b.Size
		if status.ColdBytes += b.ColdSize; b.Tier == keyspace.Cold {
			files[b.File] = b.Place
		}
		if m.Store.Freezable(b) || after == 0 && b.Tier == keyspace.Cold {
			movable = append(movable, b)
		}
		if b.Failed {
			failed = append(failed, b)
		}
	})
	var tidyErr error
	if whole {
		tidyErr = m.tidyColdFiles(files)
		m.update(func(s *Status) { status.Trouble, s.Tiers = s.Tiers.Trouble, status })
	}
	took := time.Since(start)
	move := m.freezeDue
	if after == 0 {
		move = m.thaw
	}
	m.noteTrouble(cmp.Or(tidyErr, firstUnreadable(l, failed), move(ctx, l, movable)))
	return took
}

// firstUnreadable tries the bitmaps again whose files have failed, so that the status shows when they are repaired.
func firstUnreadable(l *keyspace.Locker, failed []keyspace.BitmapInfo) error {
	for _, b := range failed {
		if err := l.Verify(b); err != nil {
			return fmt.Errorf("cannot read key %.100q: %w", b.Key.Name, err)
		}
	}
	return nil
}

// freezeDue stops after a while, so that files are tidied during a long spell of moving. While clients
// write and memory is not short, it rests between bitmaps.
func (m *Manager) freezeDue(ctx context.Context, l *keyspace.Locker, bitmaps []keyspace.BitmapInfo) error {
	const longest = 5 * time.Second
	defer l.FreezeFor(memory.Write, 0) // or nothing would be evicted until a write came
	now, start := m.Store.Clock().UnixMilli(), time.Now()
	writes := func() int64 { stats := l.Databases().Stats(); return stats.Changes + stats.Edits }
	lastStart, lastWrites := start, writes()
	return l.FreezeWhile(bitmaps, func(b keyspace.BitmapInfo) bool {
		if writes() != lastWrites {
			m.rest(ctx, min(moveShare*time.Since(lastStart), longest))
		}
		lastStart, lastWrites = time.Now(), writes()
		quiet := time.Duration(now-b.WriteTime) * time.Millisecond
		due := quiet >= m.Settings.Get().ColdAfter || !b.Busy && m.lacksHeadroom()
		return due && ctx.Err() == nil && time.Since(start) < longest
	})
}

func (m *Manager) rest(ctx context.Context, length time.Duration) {
	for end := time.Now().Add(length); time.Until(end) > 0 && ctx.Err() == nil && !m.lacksHeadroom(); {
		time.Sleep(min(time.Until(end), tick))
	}
}

func (m *Manager) thaw(ctx context.Context, l *keyspace.Locker, bitmaps []keyspace.BitmapInfo) (failure error) {
	for _, b := range bitmaps {
		if ctx.Err() != nil || m.Settings.Get().ColdAfter > 0 {
			break
		}
		if err := l.Thaw(b); err != nil && failure == nil {
			failure = fmt.Errorf("cannot bring key %.100q back: %w", b.Key.Name, err)
		}
	}
	return failure
}

func (m *Manager) noteTrouble(err error) {
	var was error
	m.update(func(s *Status) { was, s.Tiers.Trouble = s.Tiers.Trouble, err })
	if err != nil && was == nil {
		m.Log.Warn("The cold tier has a problem", "error", err)
	} else if err == nil && was != nil {
		m.Log.Info("The cold tier works again")
	}
}
