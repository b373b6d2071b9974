package replication

import (
	"crypto/rand"
	"encoding/hex"
	"errors"

	"github.com/bitloom/bitloom/internal/store/keyspace"
)

const idLen = 40

var errNewHistory = errors.New("this server's primary or history has changed")

// A history names the stream whose offsets the backlog counts.
type history struct {
	id string
	// kept means that the data is what the stream leads to. Without a replica, a primary keeps none.
	kept bool
	// The stream is also that of formerID, up to forkedAt.
	formerID string
	forkedAt int64
}

func newID() string {
	var id [idLen / 2]byte
	_, _ = rand.Read(id[:]) // it never fails
	return hex.EncodeToString(id[:])
}

// includes reports whether the named stream, up to offset, is the start of this one.
func (h *history) includes(id string, offset int64) bool {
	return h.kept && (id == h.id || id == h.formerID && id != "" && offset <= h.forkedAt)
}

// fork goes on under another id, which replicas learn when they come back. Like forget, it needs mu.
func (n *Node) fork(id string) {
	n.dropFeeds(errNewHistory)
	n.history = history{id: id, kept: true, formerID: n.history.id, forkedAt: n.backlog.End()}
}

// forget makes sure that nobody resumes from this server's data, nor it from anybody's.
func (n *Node) forget() {
	n.dropFeeds(errNewHistory)
	n.history = history{id: newID()}
	n.backlog.Lead(false)
	n.backlog.Restart(n.backlog.End(), 0)
}

// Resync has the replicas take a full copy, after a change that the backlog may have missed.
func (n *Node) Resync() {
	n.atRest(func(*keyspace.Tx) {
		if n.link == nil {
			n.forget()
		}
	})
}
