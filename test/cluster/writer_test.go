//go:build cluster

package cluster

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

// A write is one that a node has acknowledged.
type write struct {
	member         string
	sent, answered time.Time
	confirmed      bool // by WAIT
}

// A load keeps adding members to the set b on every node, whatever its role, and follows no redirection.
type load struct {
	t    *testing.T
	stop func()

	mu      sync.Mutex
	writes  map[*harness.Node][]write
	refusal map[*harness.Node]string // the latest error
	// mishaps are broken connections and errors other than MOVED, except in WAIT, which a demotion ends as in Redis.
	mishaps []string
}

// startLoad gives each node two clients, of which one waits for a replica after each write.
func startLoad(t *testing.T, nodes ...*harness.Node) *load {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	l := &load{t: t, writes: map[*harness.Node][]write{}, refusal: map[*harness.Node]string{}, stop: func() { cancel(); clients.Wait() }}
	for _, node := range nodes {
		for _, waits := range []bool{false, true} {
			addr := node.Addr
			clients.Go(func() {
				for attempt := 0; ctx.Err() == nil; attempt++ {
					if err := l.run(ctx, node, addr, fmt.Sprint(addr, waits, attempt), waits); err != nil && ctx.Err() == nil && !waits {
						l.note(node, write{}, err.Error())
					}
					time.Sleep(20 * time.Millisecond)
				}
			})
		}
	}
	t.Cleanup(l.stop)
	return l
}

func (l *load) run(ctx context.Context, node *harness.Node, addr, name string, waits bool) error {
	conn, err := harness.Dial(addr, harness.RESP2)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	for i := 0; ; i++ {
		w := write{member: name + "/" + strconv.Itoa(i), sent: time.Now()}
		refusal, err := add(conn, w.member, i)
		if err != nil {
			return err
		} else if refusal != "" {
			l.note(node, w, refusal)
			time.Sleep(10 * time.Millisecond)
			continue
		}
		if w.answered = time.Now(); waits {
			reply, _ := conn.Do("WAIT", "1", "100") // the next write reports a failure
			count, _ := strconv.Atoi(reply.Text)
			w.confirmed = count > 0
		}
		l.note(node, w, "")
		time.Sleep(time.Millisecond)
	}
}

// add writes by a command, a script and a transaction in turn, and returns the first error among the replies.
func add(conn *harness.Conn, member string, turn int) (refusal string, err error) {
	ways := [][][]string{
		{{"SADD", "b", member}},
		{{"EVAL", "return redis.call('sadd', KEYS[1], ARGV[1])", "1", "b", member}},
		{{"MULTI"}, {"SADD", "b", member}, {"EXEC"}},
	}
	for _, command := range ways[turn%len(ways)] {
		reply, err := conn.Do(command...)
		if err != nil {
			return "", err
		} else if reply.Err() != nil && refusal == "" {
			refusal = reply.Text
		}
	}
	return refusal, nil
}

func (l *load) note(node *harness.Node, w write, refusal string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.refusal[node] = refusal; refusal == "" {
		l.writes[node] = append(l.writes[node], w)
	} else if !strings.HasPrefix(refusal, "MOVED") {
		l.mishaps = append(l.mishaps, refusal)
	}
}

func (l *load) acknowledgedBy(node *harness.Node) []write {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.writes[node])
}

// awaitWrites returns the first of the nodes that acknowledges a few more.
func (l *load) awaitWrites(nodes ...*harness.Node) (primary *harness.Node) {
	l.t.Helper()
	since := time.Now()
	harness.Await(l.t, "writes", func() bool {
		for _, node := range nodes {
			if writes := l.acknowledgedBy(node); len(writes) > 20 && writes[len(writes)-20].sent.After(since) {
				primary = node
			}
		}
		return primary != nil
	})
	return primary
}

func (l *load) awaitConfirmation(node *harness.Node) {
	l.t.Helper()
	harness.Await(l.t, "a confirmed write", func() bool { return slices.ContainsFunc(l.acknowledgedBy(node), isConfirmed) })
}

func (l *load) awaitRefusal(node *harness.Node, prefix string) {
	l.t.Helper()
	harness.Await(l.t, prefix, func() bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		return strings.HasPrefix(l.refusal[node], prefix)
	})
}

// checkSuccession fails if old has acknowledged a write that was sent after its successor's first acknowledgement.
func (l *load) checkSuccession(old, successor *harness.Node) {
	l.t.Helper()
	last := slices.MaxFunc(l.acknowledgedBy(old), func(a, b write) int { return a.sent.Compare(b.sent) })
	assert.Positive(l.t, l.firstAnswer(successor).Sub(last.sent), "both have acknowledged writes")
}

func (l *load) firstAnswer(node *harness.Node) time.Time {
	return slices.MinFunc(l.acknowledgedBy(node), func(a, b write) int { return a.answered.Compare(b.answered) }).answered
}

func isConfirmed(w write) bool { return w.confirmed }
func isAny(write) bool         { return true }

// checkSurvival stops the load, and fails if the primary lacks any write of the given kind.
func (l *load) checkSurvival(primary *harness.Node, kind func(write) bool) {
	l.t.Helper()
	l.stop()
	members, checked := map[string]bool{}, 0
	for _, member := range awaitReply(l.t, primary, "SMEMBERS", "b").Texts() {
		members[member] = true
	}
	for _, writes := range l.writes {
		for _, w := range writes {
			if kind(w) {
				require.True(l.t, members[w.member], "%s is lost", w.member)
				checked++
			}
		}
	}
	require.Positive(l.t, checked)
}

// awaitReply repeats a command until it succeeds.
func awaitReply(t *testing.T, node *harness.Node, args ...string) (reply harness.Reply) {
	t.Helper()
	harness.Await(t, strings.Join(args, " "), func() bool {
		reply = node.Do(args...)
		return reply.Err() == nil
	})
	return reply
}
