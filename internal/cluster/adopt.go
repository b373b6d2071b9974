package cluster

import (
	"maps"

	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// adopt makes m the map by which the node routes, and takes the role that it gives. It needs adopting.
// When it returns, no command is still running in a slot that the node has lost.
func (n *Node) adopt(m *Map, revision int64) {
	old := n.View()
	if _, member := m.Members[n.ID]; !member {
		n.Log.Warn("This node is no longer in the cluster. It keeps its data, and serves no slot")
		version := m.Version
		n.holdsCopy.Store(!old.Leads)
		m, revision = soloMap(n.ID, n.address()), 0
		m.Version = version
	}
	v := newView(m, n.ID, revision)
	if v.Shared() && !old.Shared() {
		n.Log.Info("Joined a cluster", "id", n.ID, "nodes", len(v.Members))
		n.attendance.host.CompareAndSwap(nil, new(v.Members[n.ID].Host)) // after a crash in the middle of joining
	}
	if v.Shared() || v.Shard.Slots.Len() > 0 {
		n.holdsCopy.Store(false)
	}
	newTenure := old.unconfirmed || v.Leads != old.Leads || v.ShardID != old.ShardID
	if newTenure && n.changeTenure(old, v) && n.hasKeys() {
		n.Replication.Files.MarkDeposed()
	}
	// A node takes writes only while both its view and its role allow them. It must also not
	// serve another shard's slots from its old data.
	if v.Leads || v.ShardID != old.ShardID || old.unconfirmed {
		n.follow(v)
	}
	n.view.Store(v)
	n.releaseSlots(old, v)
	n.follow(v)
	if newTenure {
		n.settleTenure()
	}
	if newTenure || len(v.Shard.Replicas) != len(old.Shard.Replicas) {
		n.elections.poke()
	}
	if v.Epoch != old.Epoch || v.ID != old.ID || v.ShardID != old.ShardID || !maps.Equal(v.Members, old.Members) {
		n.saveOrLog(m) // other changes come by the thousand, so they are saved once a second
	}
	n.peers.keepOnly(v.Members)
	old.outdate()
}

// follow points replication at the shard's primary, if that is not this node.
func (n *Node) follow(v *View) {
	var address config.Address
	var id string
	if !v.Leads {
		id = v.Shard.Primary
		address = v.Members[id].Address(n.Settings.Get().TLSToPeers())
	} else if v.Shard.Source != nil {
		address = *v.Shard.Source
	}
	if address != n.followed || id != n.followedID {
		n.followed, n.followedID = address, id
		n.relink()
	}
}

// relink starts the link afresh. It needs adopting.
func (n *Node) relink() {
	if n.followedID == "" {
		n.Replication.FollowNode(n.followed)
	} else {
		n.Replication.FollowNode(n.followed, "CLUSTER", "FEED", n.followedID, n.ID)
	}
}

// releaseSlots sends away those who wait or listen in slots that the node no longer serves.
func (n *Node) releaseSlots(old, v *View) {
	lost := old.Shard.Slots.Minus(&v.Shard.Slots)
	demoted := old.Leads && !v.Leads
	if demoted {
		lost = old.Shard.Slots
	}
	shards := n.Store.ShardsOfSlots(lost.All)
	if shards == (keyspace.Shards{}) {
		return
	}
	locker := n.Store.NewLocker()
	locker.Lock(shards) // which waits for the commands that were routed by the old view
	locker.Unlock()
	n.Reroute()
	if demoted { // its subscribers may have missed what its successor has published
		n.Hub.DropShardChannels(func([]byte) bool { return false })
	} else {
		n.Hub.DropShardChannels(n.Serves)
	}
}

func (n *Node) saveLatest() {
	n.adopting.Lock()
	defer n.adopting.Unlock()
	if m := n.View().Map; m != n.saved {
		n.saveOrLog(m)
	}
}

func (n *Node) saveOrLog(m *Map) {
	if err := n.save(m); err != nil {
		n.Log.Error("The latest map is only in etcd and in memory", "cause", err)
	}
}
