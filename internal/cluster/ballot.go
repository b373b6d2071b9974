package cluster

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
)

// A shard with replicas has these keys in etcd, under shards/<id>/.
const (
	claimKey     = "claim"
	heartbeatKey = "heartbeat"
	bidKeys      = "bids/" // and a node's id
)

// A claim says who may send heartbeats. While one exists, the node that it names serves only under a lease.
type claim struct {
	Node string `json:"node"`
	// Tenure is empty from a node's promotion until it has taken the claim up.
	Tenure  string        `json:"tenure,omitempty"`
	Address Member        `json:"address,omitzero"`
	Timeout time.Duration `json:"timeout"`
}

// A heartbeat says how far the primary's writes have come.
type heartbeat struct {
	Tenure string `json:"tenure"`
	Offset int64  `json:"offset"`
}

// A bid is what a node says in an election, or to ask for one.
type bid struct {
	Round int64 `json:"round"`
	// Vacant means that the bidder knows that no primary serves in this round.
	Vacant   bool  `json:"vacant,omitempty"`
	Eligible bool  `json:"eligible,omitempty"`
	Offset   int64 `json:"offset,omitempty"`
	Empty    bool  `json:"empty,omitempty"`
	// Replaces is the primary that CLUSTER FAILOVER was meant for.
	Replaces string `json:"replaces,omitempty"`
	Forced   bool   `json:"forced,omitempty"`
}

// A ballot is a shard's keys at one instant.
type ballot struct {
	prefix    string
	claim     claim
	heartbeat heartbeat
	bids      map[string]bid // of this round, by node
	// requests has the revision of each bid that came from CLUSTER FAILOVER, in any round.
	requests map[string]request
	// These are etcd's. The first two are zero for a key that is missing.
	claimRevision, heartbeatRevision, revision int64
	rawClaim                                   string
}

type request struct {
	bid
	revision int64
}

// round changes with each sign of a primary's life.
func (b *ballot) round() int64 { return max(b.claimRevision, b.heartbeatRevision) }

// unchanged holds for as long as the round lasts.
func (b *ballot) unchanged() []clientv3.Cmp {
	return []clientv3.Cmp{
		clientv3.Compare(clientv3.ModRevision(b.prefix+claimKey), "=", b.claimRevision),
		clientv3.Compare(clientv3.ModRevision(b.prefix+heartbeatKey), "=", b.heartbeatRevision),
	}
}

func (n *Node) shardPrefix(shard string) string { return n.Prefix() + "shards/" + shard + "/" }

func put(key string, value any) clientv3.Op { return clientv3.OpPut(key, encode(value)) }

func encode(value any) string {
	encoded, _ := json.Marshal(value) // none of this package's types can fail
	return string(encoded)
}

// commit runs ops in one transaction, and reports whether the conditions held.
func (n *Node) commit(ctx context.Context, conditions []clientv3.Cmp, ops ...clientv3.Op) (bool, error) {
	client, err := n.Etcd()
	if err != nil {
		return false, err
	}
	result, err := client.Txn(ctx).If(conditions...).Then(ops...).Commit()
	return err == nil && result.Succeeded, err
}

func (n *Node) readBallot(ctx context.Context, shard string) (*ballot, error) {
	client, err := n.Etcd()
	if err != nil {
		return nil, err
	}
	b := &ballot{prefix: n.shardPrefix(shard), bids: map[string]bid{}, requests: map[string]request{}}
	found, err := client.Get(ctx, b.prefix, clientv3.WithPrefix())
	if err != nil {
		return nil, err
	}
	b.revision = found.Header.Revision
	for _, pair := range found.Kvs { // a value that cannot be read counts as missing, and gets overwritten
		key := string(pair.Key[len(b.prefix):])
		var offer bid
		switch node, isBid := strings.CutPrefix(key, bidKeys); {
		case key == claimKey:
			b.claimRevision, b.rawClaim = pair.ModRevision, string(pair.Value)
			_ = json.Unmarshal(pair.Value, &b.claim)
		case key == heartbeatKey:
			b.heartbeatRevision = pair.ModRevision
			_ = json.Unmarshal(pair.Value, &b.heartbeat)
		case isBid && json.Unmarshal(pair.Value, &offer) == nil:
			b.bids[node] = offer
			if offer.Replaces != "" {
				b.requests[node] = request{offer, pair.ModRevision}
			}
		}
	}
	for node, offer := range b.bids {
		if offer.Round != b.round() {
			delete(b.bids, node)
		}
	}
	return b, nil
}

// passClaims returns what must go with a change of the map. A new primary gets its shard's claim in
// the same transaction, so that its predecessor's next heartbeat fails.
func (n *Node) passClaims(current, next *Map) (ops []clientv3.Op) {
	for id, before := range current.Shards {
		if after := next.Shards[id]; after == nil {
			ops = append(ops, clientv3.OpDelete(n.shardPrefix(id), clientv3.WithPrefix()))
		} else if after.Primary != before.Primary {
			ops = append(ops, put(n.shardPrefix(id)+claimKey, claim{Node: after.Primary, Timeout: n.Timeout()}))
		}
	}
	return ops
}
