package acl

import (
	"slices"
	"sync"
	"time"

	"github.com/bitloom/bitloom/internal/net/resp"
)

const (
	// A denial joins one of the latest few entries if it repeats it soon enough.
	groupingDepth  = 10
	groupingWindow = time.Minute
	// maxLogged bounds a name in the log, which a client without any permission can fill.
	maxLogged = 1024
)

func clip(name []byte) string { return string(name[:min(len(name), maxLogged)]) }

type denial struct {
	reason                    Reason
	context, object, username string
}

type entry struct {
	denial
	id, count        int64
	client           string
	created, updated time.Time
}

// A denialLog is ACL LOG and the counters of INFO.
type denialLog struct {
	mu      sync.Mutex
	entries []entry // the latest last
	nextID  int64
	counts  [deniedOption]int64
}

func (l *denialLog) add(d denial, client string, limit int) {
	now := time.Now()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.counts[d.reason]++
	e := entry{denial: d, id: l.nextID, created: now}
	if at := l.similar(d, now); at >= 0 {
		e = l.entries[at]
		l.entries = slices.Delete(l.entries, at, at+1)
	} else if limit > 0 {
		l.nextID++
	}
	e.count, e.client, e.updated = e.count+1, client, now
	l.entries = append(l.entries, e)
	l.entries = l.entries[max(len(l.entries)-limit, 0):]
}

func (l *denialLog) similar(d denial, now time.Time) int {
	for at := len(l.entries) - 1; at >= max(len(l.entries)-groupingDepth, 0); at-- {
		if e := &l.entries[at]; e.denial == d && now.Sub(e.updated) <= groupingWindow {
			return at
		}
	}
	return -1
}

func (l *denialLog) reset() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries = nil
}

func (l *denialLog) reply(w *resp.Writer, count int64) {
	l.mu.Lock()
	latest := slices.Clone(l.entries[max(int64(len(l.entries))-count, 0):])
	l.mu.Unlock()
	number := func(name string, n int64) { w.BulkString(name); w.Int64(n) }
	w.Array(len(latest))
	for _, e := range slices.Backward(latest) {
		w.Map(10)
		number("count", e.count)
		replyField(w, "reason", wordings[e.reason].name)
		replyField(w, "context", e.context)
		replyField(w, "object", e.object)
		replyField(w, "username", e.username)
		w.BulkString("age-seconds")
		w.Double(float64(time.Since(e.updated).Milliseconds()) / 1000)
		replyField(w, "client-info", e.client)
		number("entry-id", e.id)
		number("timestamp-created", e.created.UnixMilli())
		number("timestamp-last-updated", e.updated.UnixMilli())
	}
}

// Denials returns how often clients have been refused for a reason.
func (u *Users) Denials(reason Reason) int64 {
	u.log.mu.Lock()
	defer u.log.mu.Unlock()
	return u.log.counts[reason]
}

// ResetStats sets the counts of denials back to zero.
func (u *Users) ResetStats() {
	u.log.mu.Lock()
	defer u.log.mu.Unlock()
	clear(u.log.counts[:])
}
