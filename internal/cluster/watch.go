package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	clientv3 "go.etcd.io/etcd/client/v3"
)

const republishHint = "check cluster-etcd and cluster-name, or send CLUSTER REPUBLISH to the node with the highest cluster_map_version"

// watch adopts each change as it is made. Whatever it misses, poll finds.
func (n *Node) watch(ctx context.Context) {
	for ; ctx.Err() == nil; n.pause(ctx) {
		client, err := n.Etcd()
		if err != nil {
			continue
		}
		watching, stop := context.WithCancel(clientv3.WithRequireLeader(ctx))
		n.etcd.stopWatch.Store(&stop)
		for batch := range client.Watch(watching, n.MapKey()) {
			if v := n.View(); len(batch.Events) == 0 || v.unconfirmed || !v.Shared() {
				continue
			}
			latest := batch.Events[len(batch.Events)-1].Kv
			if m, err := decodeMap(latest.Value); err == nil {
				_ = n.accept(m, latest.ModRevision, nil) // poll reports what is wrong
			}
		}
		stop()
	}
}

func (n *Node) poll(ctx context.Context) {
	err := n.Refresh(ctx)
	if v := n.View(); err == nil && v.Shared() && v.Members[n.ID] != n.address() {
		err = n.Update(ctx, func(m *Map) error {
			m.Members[n.ID] = n.address()
			return nil
		})
	}
	if !errors.Is(ctx.Err(), context.Canceled) {
		n.setTrouble(err)
	}
}

// Refresh returns once the node has adopted every change that was made before the call.
func (n *Node) Refresh(ctx context.Context) error {
	_, _, err := n.refresh(ctx)
	return err
}

func (n *Node) refresh(ctx context.Context) (m *Map, revision int64, err error) {
	before := n.View()
	if m, revision, err = n.read(ctx); err != nil {
		return nil, 0, err
	}
	if (before.unconfirmed || !before.Shared()) && m != nil && m.Members[n.ID] != (Member{}) {
		if err := n.checkOnlyHolder(ctx); err != nil {
			return nil, 0, err
		}
	}
	return m, revision, n.accept(m, revision, before)
}

// read returns etcd's map, which is nil if there is none.
func (n *Node) read(ctx context.Context) (m *Map, revision int64, err error) {
	client, err := n.Etcd()
	if err != nil {
		return nil, 0, err
	}
	found, err := client.Get(ctx, n.MapKey())
	if err != nil {
		return nil, 0, n.etcd.explain(err)
	} else if len(found.Kvs) == 0 {
		return nil, 0, nil
	}
	if m, err = decodeMap(found.Kvs[0].Value); err != nil {
		return nil, 0, fmt.Errorf("cannot read %s in etcd: %w", n.MapKey(), err)
	}
	return m, found.Kvs[0].ModRevision, nil
}

// accept adopts a map from etcd if it is the successor of the node's. If it was read linearizably,
// before is the node's view from before the read, so that an older map proves that etcd has gone back.
func (n *Node) accept(m *Map, revision int64, before *View) error {
	n.adopting.Lock()
	defer n.adopting.Unlock()
	v := n.View()
	switch {
	case !v.Shared():
		if m != nil && m.Version > v.Version && m.Members[n.ID] != (Member{}) {
			n.adopt(m, revision)
		}
		return nil
	case m == nil && !before.Shared(): // the node has joined since the read
		return nil
	case m == nil:
		return errors.New("etcd has no map of this cluster: " + republishHint)
	case m.ID != v.ID:
		return errors.New("etcd holds another cluster of this name: check cluster-etcd and cluster-name")
	case before != nil && before.Shared() && predates(m, before.Map), m.Version == v.Version && predates(m, v.Map):
		n.rolledBack = true
	case m.Republished > v.Republished && m.Version > v.Version:
		n.rolledBack = false
	}
	if n.rolledBack {
		return fmt.Errorf("etcd has gone back to an older map than this node's version %d, as after a restore: %s", v.Version, republishHint)
	}
	if m.Version > v.Version || m.Version == v.Version && revision != v.Revision {
		n.adopt(m, revision)
	}
	return nil
}

// predates reports whether m cannot be seen or a successor of it.
func predates(m, seen *Map) bool {
	return m.Version < seen.Version || m.Epoch < seen.Epoch || m.Version == seen.Version && !bytes.Equal(m.encode(), seen.encode())
}
