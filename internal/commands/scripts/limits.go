package scripts

import (
	"errors"
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
)

const (
	// A script may always hold minMemory, so that it can free keys on a full server.
	minMemory = 4 << 20
	maxMemory = 2 << 30
	// machineShare keeps one script from taking the memory of all.
	machineShare = 4
)

const (
	errMemory     command.Error = "OOM Script needs more memory than the server can spare."
	errKilled     command.Error = "ERR Script killed by user with SCRIPT KILL..."
	errNotBusy    command.Error = "NOTBUSY No scripts in execution right now."
	errUnkillable command.Error = "UNKILLABLE Sorry the script already executed write commands against the dataset. " +
		"You can either wait the script termination or kill the server in a hard way using the SHUTDOWN NOSAVE command."
)

// limits is a runner as the sandbox knows it.
type limits struct{ *runner }

// Afford is told how the heap has grown during the script. Its commands have their share in that,
// and so have other clients, but only what the budget does not count can be the script's own.
func (l limits) Afford(growth, more int64, collected bool) error {
	if growth+more <= minMemory {
		return nil
	}
	held := max(min(growth, l.budget.Uncounted()), 0)
	fresh := max(held-l.held, 0) + more
	if l.held = held; collected {
		held += held / 4
	}
	return l.spare(held+more, fresh)
}

// spare returns an error if a script may not hold so many bytes, of which some are fresh.
func (r *runner) spare(bytes, fresh int64) error {
	most := min(maxMemory, r.budget.Machine()/machineShare, r.budget.Room(memory.Loan))
	if bytes > minMemory && (bytes > most || r.budget.Ask(memory.Loan, fresh) != nil) {
		return errMemory
	}
	return nil
}

func (r *runner) spareFresh(bytes int) error { return r.spare(int64(bytes), int64(bytes)) }

// A slowCall is what other clients may know of a routine that keeps the server busy.
type slowCall struct {
	name    string
	request []string
	started time.Time
}

// A stopRequest is answered by the script's own goroutine, so it cannot race with a write.
type stopRequest struct {
	abandon bool // even if it has written
	answer  chan error
}

func (l limits) Poll(elapsed time.Duration) error {
	threshold := int64(l.call.Settings().BusyReplyThreshold)
	if l.slow.Load() == nil && threshold > 0 && elapsed.Milliseconds() >= threshold {
		l.slow.Store(&slowCall{l.routine.label, excerpts(l.request), time.Now().Add(-elapsed)})
		dispatch.LockerOf(l.call).BeginBusy(l.busyError)
		l.log.Warn("A script is slow, so other clients are told BUSY", "name", l.routine.label)
	}
	select {
	case request := <-l.stops:
		if l.nested.Wrote && !request.abandon {
			request.answer <- errUnkillable
			return nil
		}
		l.abandoned = request.abandon
		request.answer <- nil
		return errKilled
	default:
		return nil
	}
}

// excerpts copies as much of a command as is worth showing.
func excerpts(words [][]byte) (shown []string) {
	const maxWords, maxLen = 128, 1 << 10
	for _, word := range words[:min(len(words), maxWords)] {
		shown = append(shown, string(word[:min(len(word), maxLen)]))
	}
	return shown
}

// stop returns once the busy script has ended, or with the reason why it goes on.
func (r *runner) stop(store *keyspace.Store, abandon bool) error {
	ended := store.Busy()
	if ended == nil {
		return errNotBusy
	} else if busy := store.BusyError(); !errors.Is(busy, r.busyError) { // it is the other runner's
		return busy
	}
	request := stopRequest{abandon, make(chan error)}
	select {
	case r.stops <- request:
	case <-ended:
		return errNotBusy
	}
	err := <-request.answer
	if err == nil {
		<-ended
	}
	return err
}

// kill has waited for every shard, so any script has either ended or become busy.
func (r *runner) kill(c *command.Call) error {
	if err := r.stop(c.Tx.Store(), false); err != nil {
		return err
	}
	c.Reply.OK()
	return nil
}

// Abandon waits for the running script, unless it is or becomes busy. Then it ends the
// script and reports true: its writes are not journalled, and the server must stop.
func (e *Engine) Abandon(c *command.Call) bool {
	tx := dispatch.LockerOf(c)
	if tx.LockUnlessBusy(tx.Store().AllShards()) {
		tx.Unlock()
		return false
	}
	return e.stop(tx.Store(), true) == nil || e.Functions.stop(tx.Store(), true) == nil
}
