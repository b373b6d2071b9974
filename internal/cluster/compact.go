package cluster

import (
	"context"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
)

// compactionPeriod is in timeouts.
const compactionPeriod = 10

// compact deletes etcd's old values until ctx ends. By default etcd keeps them all, so heartbeats would
// fill it, and no node needs any. An etcd that has another program's keys is left alone.
func (n *Node) compact(ctx context.Context) {
	for revision := int64(0); ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(compactionPeriod * n.Timeout()):
			revision = n.compactTo(ctx, revision)
		}
	}
}

// compactTo returns etcd's present revision, or zero if this node must not compact.
func (n *Node) compactTo(ctx context.Context, revision int64) int64 {
	client, err := n.Etcd()
	if err != nil || n.Trouble() != nil || !n.firstAlive() {
		return 0
	}
	ctx, cancel := context.WithTimeout(ctx, n.patience())
	defer cancel()
	others, err := client.Txn(ctx).Then(
		clientv3.OpGet("\x00", clientv3.WithRange(rootPrefix), clientv3.WithCountOnly()),
		clientv3.OpGet(clientv3.GetPrefixRangeEnd(rootPrefix), clientv3.WithFromKey(), clientv3.WithCountOnly()),
	).Commit()
	if err != nil || others.Responses[0].GetResponseRange().GetCount()+others.Responses[1].GetResponseRange().GetCount() > 0 {
		return 0
	}
	if revision > 0 {
		_, _ = client.Compact(ctx, revision) // somebody else may have
	}
	return others.Header.Revision
}

// firstAlive picks one of a cluster's running members.
func (n *Node) firstAlive() bool {
	v := n.View()
	for id := range v.Members {
		if id < n.ID && n.Alive(id) {
			return false
		}
	}
	return v.Shared()
}
