package replication

import (
	"bytes"
	"errors"
	"time"

	"github.com/bitloom/bitloom/internal/base/feature"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

var (
	ping   = encode("PING")
	getAck = encode("REPLCONF GETACK *")
	// getSyncedAck also asks a Bitloom to sync its log. Redis and Valkey ignore the last word.
	getSyncedAck = encode("REPLCONF GETACK FACK")

	errSilent = errors.New("it has been silent for longer than repl-timeout")
)

func encode(words string) []byte { return resp.AppendCommand(nil, bytes.Fields([]byte(words))...) }

// upkeep pings the replicas, and enforces the limits that depend on time.
func (n *Node) upkeep() {
	n.backlog.Trim()
	s := n.Settings.Get()
	n.mu.Lock()
	for _, f := range n.feeds {
		f.check(s)
		n.lastFed = time.Now()
	}
	if len(n.feeds) == 0 || n.failoverState() == HandingOver {
		n.pinged = time.Now()
	} else if time.Since(n.pinged) >= duration(s.PingPeriod) {
		n.pinged = time.Now()
		n.signal(ping)
	}
	n.review(s)
	unused := n.backlogUnused(s)
	n.mu.Unlock()
	if unused {
		n.atRest(func(*keyspace.Tx) {
			if n.backlogUnused(s) {
				n.forget()
				n.backlog.Skip() // offsets count no more writes, so a replica that is away must not seem to have them all
			}
		})
	}
}

func (n *Node) backlogUnused(s *config.Settings) bool {
	return n.backlog.Leading() && len(n.feeds) == 0 && n.Failover() == nil && s.BacklogTTL > 0 && time.Since(n.lastFed) > duration(s.BacklogTTL)
}

func (f *feed) check(s *config.Settings) {
	if f.online && !f.plain && time.Since(f.heard) > duration(s.ReplTimeout) {
		f.drop(errSilent)
	}
	if s.ReplicaOutput.SoftExceeded(f.cursor.Behind(), &f.overSoftSince, time.Now()) {
		f.drop(errTooSlow)
	}
}

// review brings all that depends on the feeds up to date. It needs mu.
func (n *Node) review(s *config.Settings) {
	var good int64
	var lacked feature.Set
	for _, f := range n.feeds {
		if f.online && seconds(time.Since(f.heard)) <= s.MinReplicasLag {
			good++
		}
		// One that is about to be turned away must not have clients' writes refused.
		lacked |= (f.lacks(s) | f.relayed) & either(f.admitted, feature.All, feature.Extensions)
	}
	n.good.Store(good)
	n.dialect.avoid(lacked, duration(s.ReplTimeout))
	for w := range n.waiters {
		if w.count(n.feeds) >= w.wanted {
			w.done()
			delete(n.waiters, w)
		}
	}
}
