package cluster

import (
	"context"
	"errors"
	"fmt"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/bitloom/bitloom/internal/command"
)

var (
	// ErrCondition means that one of the conditions of an Update does not hold.
	ErrCondition = errors.New("a condition of the change does not hold")
	// ErrUncertain means that an Update was sent to etcd, and may or may not take effect.
	ErrUncertain = errors.New("the change may or may not take effect")

	errLeft = errors.New("this node is no longer in the cluster")
)

// Update changes the map in one transaction, and returns once the node has adopted the result.
// It gives change a copy of the very latest map, again and again if other nodes get in between.
// If change fails or changes nothing, nothing is written. The caller must hold no shard.
func (n *Node) Update(ctx context.Context, change func(*Map) error, conditions ...clientv3.Cmp) error {
	if !n.View().Shared() {
		if done, err := n.updateOwn(change); done {
			return err
		}
	}
	return n.updateShared(ctx, conditions, func(m *Map) error {
		if _, member := m.Members[n.ID]; !member {
			return errLeft
		}
		return change(m)
	})
}

// updateOwn does nothing if the node has joined a cluster meanwhile.
func (n *Node) updateOwn(change func(*Map) error) (done bool, err error) {
	n.joining.Lock()
	defer n.joining.Unlock()
	n.adopting.Lock()
	defer n.adopting.Unlock()
	v := n.View()
	if v.Shared() {
		return false, nil
	}
	next, err := v.changed(change)
	if err == nil {
		err = n.save(next)
	}
	if err == nil {
		n.adopt(next, 0)
	}
	return true, err
}

// updateShared starts from an empty map where etcd has none.
func (n *Node) updateShared(ctx context.Context, conditions []clientv3.Cmp, change func(*Map) error) error {
	for {
		current, revision, err := n.refresh(ctx)
		if err != nil {
			return err
		}
		if current == nil {
			current = &Map{Format: mapFormat, ID: newID(), Members: map[string]Member{}, Shards: map[string]*Shard{}}
		}
		next, err := current.changed(change)
		if err != nil || next == current {
			return err
		}
		if swapped, err := n.swap(ctx, revision, next, conditions, n.passClaims(current, next)...); swapped || err != nil {
			return err
		}
	}
}

// swap writes next, along with ops, and adopts it, unless the map has changed since revision.
func (n *Node) swap(ctx context.Context, revision int64, next *Map, conditions []clientv3.Cmp, ops ...clientv3.Op) (swapped bool, err error) {
	client, err := n.Etcd()
	if err != nil {
		return false, err
	}
	unchanged := clientv3.Compare(clientv3.ModRevision(n.MapKey()), "=", revision)
	result, err := client.Txn(ctx).If(append([]clientv3.Cmp{unchanged}, conditions...)...).
		Then(append(ops, put(n.MapKey(), next))...).Else(clientv3.OpGet(n.MapKey(), clientv3.WithKeysOnly())).Commit()
	if err != nil {
		return false, fmt.Errorf("%w: %w", ErrUncertain, n.etcd.explain(err))
	}
	if result.Succeeded {
		return true, n.accept(next, result.Header.Revision, nil)
	}
	if found := result.Responses[0].GetResponseRange().GetKvs(); len(found) > 0 && found[0].ModRevision == revision {
		return false, ErrCondition
	}
	return false, nil
}

// republish puts the node's map back into an etcd that has lost it, or has an older one.
func (n *Node) republish(ctx context.Context, c *command.Call) error {
	v := n.View()
	if !v.Shared() {
		return command.Error("ERR This node has not joined a cluster")
	}
	stored, revision, err := n.read(ctx)
	if err != nil {
		return err
	}
	n.adopting.Lock()
	rolledBack := n.rolledBack
	n.adopting.Unlock()
	next, _ := v.changed(func(m *Map) error {
		m.Republished++
		return nil
	})
	switch {
	case stored == nil:
	case stored.ID != v.ID:
		return command.Error("ERR etcd holds another cluster of this name")
	case stored.Version >= v.Version && !rolledBack, stored.Version > v.Version && stored.Republished > v.Republished:
		return command.Error("ERR The map in etcd is not older than this node's")
	default:
		next.Version, next.Epoch = max(next.Version, stored.Version+1), max(next.Epoch, stored.Epoch)
		next.Republished = max(next.Republished, stored.Republished+1)
	}
	if swapped, err := n.swap(ctx, revision, next, nil); err != nil {
		return err
	} else if !swapped {
		return command.Error("TRYAGAIN The map in etcd has just changed")
	}
	n.setTrouble(nil)
	c.Reply.OK()
	return nil
}
