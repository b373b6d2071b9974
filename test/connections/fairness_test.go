package connections

import (
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func TestAPushGoesToTheWaiterAndNeverToAClientThatPolls(t *testing.T) {
	// With one thread the poller would seldom run between a push and the serving of its waiter.
	t.Setenv("GOMAXPROCS", "4")
	const pushes = 2000
	for name, way := range map[string]struct {
		wait, push string
		replies    []string // to the push
		served     string
		poll       []string
	}{
		"RPUSH":    {"BLPOP q 0", "RPUSH q x", []string{"1"}, "[q x]", []string{"LPOP", "q"}},
		"MULTI":    {"BLPOP q 0", "MULTI; RPUSH q x; DEL other; EXEC", []string{"OK", "QUEUED", "QUEUED", "[1 0]"}, "[q x]", []string{"LPOP", "q"}},
		"a script": {"BLPOP q 0", `EVAL "return redis.call('RPUSH', 'q', 'x')" 0`, []string{"1"}, "[q x]", []string{"LPOP", "q"}},
		"BLMOVE":   {"BLMOVE q done LEFT LEFT 0", "RPUSH q x", []string{"1"}, "x", []string{"LPOP", "q"}},
		"LMOVE":    {"BLPOP q 0", "RPUSH new x; BLMOVE new q LEFT LEFT 0", []string{"1", "x"}, "[q x]", []string{"LPOP", "q"}},
		"BZPOPMIN": {"BZPOPMIN q 0", "ZADD q 1 x", []string{"1"}, "[q x 1]", []string{"ZPOPMIN", "q"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newPolledRoom(t, way.poll...)
			waiter := r.connect()
			for range pushes {
				r.block(waiter, way.wait)
				r.expect(way.push, way.replies...)
				waiter.hears(way.served)
			}
		})
	}
}

// The second waiter is served by the first one's move, and not by any client's own command.
func TestAnElementMovedForOneWaiterGoesToTheNextAndNeverToAClientThatPolls(t *testing.T) {
	t.Setenv("GOMAXPROCS", "4")
	r := newPolledRoom(t, "LPOP", "q")
	mover, waiter := r.connect(), r.connect()
	for range 2000 {
		r.block(mover, "BLMOVE new q LEFT LEFT 0")
		r.block(waiter, "BLPOP q 0")
		r.expect("RPUSH new x", "1")
		mover.hears("x")
		waiter.hears("[q x]")
	}
}

// newPolledRoom has one more client, which pops all the time and must never get anything.
func newPolledRoom(t *testing.T, pop ...string) waitingRoom {
	t.Helper()
	server := harness.Bitloom(t)
	connect, poller := connector(t, server.Addr), server.Connect(t, harness.RESP2).Conn
	var polled atomic.Bool
	var polling sync.WaitGroup
	polling.Go(func() {
		for t.Context().Err() == nil {
			replies, err := poller.Pipeline(slices.Repeat([][]string{pop}, 16)...)
			if err != nil {
				t.Error(err)
				return
			}
			for _, reply := range replies {
				assert.Contains(t, []string{"nil", "[]"}, show(reply), "the poller took a waiter's element")
			}
			polled.Store(true)
		}
	})
	t.Cleanup(polling.Wait)
	harness.Await(t, "the first poll", polled.Load)
	return waitingRoom{connect(), connect}
}

func TestAPauseDoesNotRestartABlockedClientsTimeout(t *testing.T) {
	const timeout = 2 * time.Second
	// The list is gone before the pause ends, so its waiter has been looked at and has to wait on.
	for _, removal := range []string{"DEL q", "PEXPIRE q 100"} {
		for _, mode := range []string{"WRITE", "ALL"} {
			t.Run(removal+" "+mode, func(t *testing.T) {
				r := newWaitingRoom(t)
				waiter := r.waiter("BLPOP q 2")
				blocked := time.Now()
				r.expect("MULTI; RPUSH q x; "+removal+"; CLIENT PAUSE 1900 "+mode+"; EXEC", "OK", "QUEUED", "QUEUED", "QUEUED", "[1 1 OK]")
				waiter.hears("nil")
				require.Less(t, time.Since(blocked), timeout+1500*time.Millisecond, "a restart would take 3.9 s")
			})
		}
	}
}

func TestAWaiterThatAPauseHeldComesBeforeTheWritesThatItHeld(t *testing.T) {
	r := newWaitingRoom(t)
	third := r.connect("PING")
	for range 50 {
		waiter := r.waiter("BLPOP q 0")
		r.expect("MULTI; RPUSH q x; CLIENT PAUSE 100000 WRITE; EXEC", "OK", "QUEUED", "QUEUED", "[1 OK]")
		third.send("LPOP q")
		r.expect("CLIENT UNPAUSE; LPOP q", "OK", "nil")
		third.hears("nil")
		waiter.hears("[q x]")
	}
}

func TestAHeldWaiterThatLeavesHoldsUpNobody(t *testing.T) {
	r := newWaitingRoom(t)
	waiter := r.waiter("BLPOP q 0")
	r.expect("MULTI; RPUSH q x; CLIENT PAUSE 100000 WRITE; EXEC", "OK", "QUEUED", "QUEUED", "[1 OK]")
	waiter.leave()
	r.expect("CLIENT UNPAUSE; LPOP q", "OK", "x")
}
