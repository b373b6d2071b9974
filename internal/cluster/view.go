package cluster

import (
	"context"
	"sync/atomic"

	"github.com/bitloom/bitloom/internal/base/hashslot"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/dispatch"
)

// A View is a Map as one node sees it. What it exports never changes.
type View struct {
	*Map
	// Revision is etcd's for the map, or zero if it does not come from there.
	Revision int64
	// Shard is the node's own.
	ShardID string
	Shard   *Shard
	// Leads is set on a primary.
	Leads bool
	// Outdated ends once another View has taken over.
	Outdated context.Context

	outdate context.CancelFunc
	foreign Slots // those of the other shards
	covered bool  // every slot has an owner
	// unconfirmed is set from a member's start until etcd has been read, because its role may have changed.
	unconfirmed bool
	// linked is set once a replica has been seen with its link up.
	linked atomic.Bool
}

func newView(m *Map, self string, revision int64) *View {
	v, assigned := &View{Map: m, Revision: revision}, m.Assigned()
	v.ShardID, v.Shard = m.ShardOf(self)
	v.Leads, v.covered = v.Shard.Primary == self, assigned.Len() == hashslot.Count
	v.foreign = assigned.Minus(&v.Shard.Slots)
	v.Outdated, v.outdate = context.WithCancel(context.Background())
	return v
}

// Shared reports whether the map lives in etcd. Until a node meets another, it has a map of its own.
func (v *View) Shared() bool { return v.ID != "" }

// Router returns the router for clients that use TLS, or for those that do not.
func (n *Node) Router(secure bool) dispatch.Router {
	both := &n.routers
	if b := n.fence.barrier.Load(); b != nil {
		both = &b.routers
	}
	if secure {
		return &both.secure
	}
	return &both.plain
}

type router struct {
	*Node
	secure  bool
	barrier *barrier // nil while the node may serve
}

type routers struct{ plain, secure router }

func newRouters(n *Node, b *barrier) routers { return routers{router{n, false, b}, router{n, true, b}} }

func (r *router) Route(slot int, access dispatch.Access) error {
	v := r.View()
	if v.unconfirmed {
		return r.Refusal()
	}
	mine := v.Shard.Slots.Has(slot) && (v.Leads || access == dispatch.Listens || access == dispatch.ReadsReplica && r.hasCopy(v))
	if r.barrier != nil && mine && v.Leads {
		if err := r.barrier.route(r.Settings.Get(), access); err != nil {
			return err
		}
	}
	if err := r.held(slot); err != nil && mine && v.Leads {
		return err
	} else if mine && v.covered {
		return nil
	}
	settings := r.Settings.Get()
	switch _, owner := v.Owner(slot); {
	case owner == nil:
		return dispatch.ErrSlotNotServed
	case !v.covered && settings.RequireFullCoverage && !servesWhenDown(settings, access):
		return dispatch.ErrClusterDown
	case mine:
		return nil
	default:
		primary := v.Members[owner.Primary]
		return command.Errorf("MOVED %d %s:%d", slot, endpointOf(primary, settings), primary.Address(r.secure).Port)
	}
}

// hasCopy keeps a replica from answering that keys are missing while its copy is on the way, or
// while it could not learn from etcd that they have moved.
func (n *Node) hasCopy(v *View) bool {
	if !v.linked.Load() && n.Replication.LinkUp() {
		v.linked.Store(true)
	}
	return v.linked.Load() && n.Trouble() == nil && !n.attendance.missed()
}

// servesWhenDown reports whether a request is served while some slot has no owner, or the node's lease has run out.
func servesWhenDown(s *config.Settings, access dispatch.Access) bool {
	if access == dispatch.Listens || access == dispatch.Publishes {
		return s.ShardChannelsWhenDown
	}
	return access != dispatch.Writes && s.ReadsWhenDown
}

// endpointOf returns the name by which clients should connect to a member.
func endpointOf(m Member, s *config.Settings) string {
	switch {
	case s.EndpointType == "ip":
		return m.Host
	case s.EndpointType != "hostname":
		return ""
	case m.Hostname == "":
		return "?"
	}
	return m.Hostname
}
