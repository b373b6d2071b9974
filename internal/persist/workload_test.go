package persist_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/persist"
	"github.com/bitloom/bitloom/internal/persist/disk/disktest"
)

// A ledger is every state that the data has been in, between whole transactions.
type ledger struct {
	states   []string
	promised int // no crash may go back beyond this one
}

// stateOf shows any write that is missing, repeated, out of order or in the wrong database.
func stateOf(s *instance) string {
	first := s.run("SELECT 0", "MGET history left").Texts()
	return fmt.Sprint(first, s.run("SELECT 1", "GET right").Text, s.run("SELECT 0").Text)
}

// check returns the index of the state that s is in, which must be a promised one or later.
func (l *ledger) check(s *instance, when string) int {
	s.t.Helper()
	state := stateOf(s)
	at := slices.Index(l.states, state)
	if at < l.promised {
		s.t.Fatalf("%s:\nfound    %s\npromised %s\n%s", when, state, l.states[l.promised], &s.output)
	}
	return at
}

// survives starts a server on what a crash left.
func (l *ledger) survives(t *testing.T, files *disktest.FS, when string, flags ...string) {
	t.Helper()
	s := newInstance(t, files, flags...)
	require.NoError(t, s.load(), when)
	l.check(s, when)
}

// A workload takes a server through all that it does with files, and goes on whatever fails.
type workload struct {
	*instance
	ledger
	policy string                    // appendfsync
	before func(disktest.Step) error // is told of every step
	doing  string

	writes  int
	logging bool // the log had its base when the job before ended
	between bool // a client is writing between two steps of a job
}

func newWorkload(t *testing.T, policy string) *workload {
	t.Helper()
	w := &workload{instance: newInstance(t, disktest.New(dataDir)), policy: policy}
	w.states = []string{"[ ]OK"}
	return w
}

// play calls after at the end of each action.
func (w *workload) play(after func()) {
	write, transact := func() { w.append(true) }, w.transact
	unanswered := func() { w.append(false) }
	restart := func() { w.restart(w.killed(), "yes") }
	for i, action := range []func(){
		restart, write, transact, w.rewrite, write, w.save, transact, unanswered, w.rewrite, w.rewrite,
		restart, write, unanswered, w.save, w.tearTail, transact, w.tick, write,
		func() { w.switchLog("no") }, write, w.save, transact, func() { w.switchLog("yes") }, write,
		w.shutDown, func() { w.restart(w.killed(), "no") }, write, w.save, transact, restart, transact,
		w.shutDown, restart, write,
	} {
		w.doing = fmt.Sprint("action ", i)
		action()
		w.noteLog()
		after()
	}
}

func (w *workload) noteLog() {
	status := w.Status()
	was := w.logging
	if w.logging = status.LogOn && status.LogBaseSize > 0; w.logging && !was && status.LogTrouble == nil {
		w.promise()
	}
}

func (w *workload) promise() { w.promised = len(w.states) - 1 }

func (w *workload) append(answered bool) {
	w.writes++
	w.change(answered, fmt.Sprintf("APPEND history %d,", w.writes))
}

func (w *workload) transact() {
	w.writes++
	w.change(true, "MULTI", fmt.Sprintf("APPEND left %d,", w.writes), "SELECT 1", fmt.Sprintf("APPEND right %d,", w.writes), "EXEC")
}

func (w *workload) change(answered bool, lines ...string) {
	if refusal := w.run(lines...).Err(); refusal != nil {
		require.Regexp(w.t, "^(MISCONF|EXECABORT) ", refusal.Error())
		require.Equal(w.t, w.states[len(w.states)-1], stateOf(w.instance), "a refused write changes nothing, and reads go on")
		return
	}
	w.states = append(w.states, stateOf(w.instance))
	if last := len(w.states) - 1; answered && w.Flush(true) == nil && w.logging && w.policy == "always" {
		w.promised = max(w.promised, last)
	}
}

func (w *workload) save() {
	if last := len(w.states) - 1; w.admin("SAVE") == nil {
		w.promised = max(w.promised, last)
	}
}

func (w *workload) switchLog(on string) {
	w.set("appendonly", on)
	w.logging = false
	w.tick()
}

func (w *workload) shutDown() {
	w.between = true
	if w.Finish(persist.SaveIfPossible) == nil && w.Flush(true) == nil {
		w.promise()
	}
	w.Close()
	w.between = false
}

// tearTail kills the server in the middle of writing a transaction.
func (w *workload) tearTail() {
	w.RetryLog() // in case a failure has torn it already
	files := w.killed()
	tail, err := files.Append(tailOf(files))
	require.NoError(w.t, err)
	_, err = tail.Write([]byte(wire("MULTI", "APPEND left torn") + "*3\r\n$6\r\nAPP"))
	require.NoError(w.t, err)
	w.restart(files, "yes")
}

func (w *workload) restart(files *disktest.FS, appendOnly string) {
	time.Sleep(time.Second)
	files.Before, w.logging = w.step, false
	open := func() error {
		w.instance = newInstance(w.t, files, "--appendonly", appendOnly, "--appendfsync", w.policy)
		return w.load()
	}
	if err := open(); err != nil {
		require.ErrorIs(w.t, err, errInjected, w.doing)
		w.Close()
		require.NoError(w.t, open(), w.doing)
	}
	w.states = w.states[:w.check(w.instance, w.doing)+1]
}

// step also has a client write while a snapshot or a base is half way to the disk.
func (w *workload) step(step disktest.Step) error {
	if step.Op == "sync" && strings.HasSuffix(step.Path, ".rdb") && !w.Loading() && !w.between {
		w.between = true
		w.transact()
		w.between = false
	}
	return w.before(step)
}
