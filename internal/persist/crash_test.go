package persist_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/persist/disk/disktest"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

var errInjected = errors.New("injected failure")

// atEveryStep plays the workload, and calls crash before each change to the disk and after each action.
func atEveryStep(t *testing.T, policy string, crash func(t *testing.T, w *workload, when string)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		w, steps := newWorkload(t, policy), 0
		w.before = func(step disktest.Step) error {
			if step.Changes() {
				steps++
				crash(t, w, fmt.Sprint("in ", w.doing, " before ", step))
			}
			return nil
		}
		w.play(func() { crash(t, w, "after "+w.doing) })
		require.Greater(t, steps, 100)
		t.Log(steps, "steps")
	})
}

func cutPower(losses []disktest.Loss) func(*testing.T, *workload, string) {
	return func(t *testing.T, w *workload, when string) {
		t.Helper()
		for i, loss := range losses {
			appendOnly := []string{"yes", "no"}[(i+w.writes)%2]
			w.survives(t, w.files.AfterPowerCut(loss), when+", "+loss.Name, "--appendonly", appendOnly)
		}
	}
}

func TestAPowerCutAtAnyStepLosesNoAcknowledgedWrite(t *testing.T) {
	atEveryStep(t, "always", cutPower(disktest.Losses(seeded.Rand(t))))
}

func TestWithoutSyncsAPowerCutAtAnyStepLeavesAWholeStateNoOlderThanTheSnapshot(t *testing.T) {
	atEveryStep(t, "no", cutPower(disktest.Losses(seeded.Rand(t))))
}

// A killed server leaves files that look durable and are not. Its successor must not build on them.
func TestAPowerCutSoonAfterAKillAtAnyStepLosesNoAcknowledgedWrite(t *testing.T) {
	cut := cutPower(disktest.Losses(seeded.Rand(t)))
	atEveryStep(t, "always", func(t *testing.T, w *workload, when string) {
		t.Helper()
		next := newWorkload(t, "always")
		next.ledger, next.writes, next.doing = ledger{slices.Clone(w.states), w.promised}, w.writes, when
		next.before = func(disktest.Step) error { return nil }
		next.restart(w.killed(), "yes")
		next.noteLog() // clients can read what was loaded
		next.survives(t, next.files.AfterPowerCut(disktest.Everything), "killed "+when)
		next.transact()
		cut(t, next, "killed "+when+", and written to")
	})
}

func TestAFailureOfAnyStepLosesNoAcknowledgedWriteAndServiceResumes(t *testing.T) {
	t.Parallel()
	cut := cutPower(disktest.Losses(seeded.Rand(t)))
	for failAt, failed := 1, true; failed; failAt++ {
		synctest.Test(t, func(t *testing.T) {
			w, steps, when := newWorkload(t, "always"), 0, ""
			failed = false
			w.before = func(step disktest.Step) error {
				if steps++; steps != failAt {
					return nil
				}
				failed, when = true, fmt.Sprint("step ", failAt, step, " failed in ", w.doing)
				return errInjected
			}
			since := 0
			w.play(func() {
				if !failed {
					return
				}
				if since++; since <= 3 {
					cut(t, w, when+", power cut after "+w.doing)
				}
			})
			w.before = func(disktest.Step) error { return nil }
			for range 2 { // a log whose sync failed is stopped, and then replaced
				w.tick()
				w.noteLog()
			}
			require.NoError(t, w.Refusal(), when)
			w.transact()
			require.Len(t, w.states, w.promised+1, when)
			w.survives(t, w.files.AfterPowerCut(disktest.Everything), when)
		})
		if !failed {
			require.Greater(t, failAt, 200)
			t.Log(failAt-1, "steps")
		}
	}
}
