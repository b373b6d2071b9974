package replication

import (
	"context"
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// replicaOf changes only the setting at once, because Sentinel sends it in a transaction,
// which may hold shards. The role follows before the reply leaves.
func (n *Node) replicaOf(c *command.Call) error {
	if n.Failover() != nil {
		return command.Error("ERR REPLICAOF not allowed while failing over.")
	}
	if c.Settings().ClusterEnabled {
		return command.Error("ERR REPLICAOF not allowed in cluster mode.")
	}
	primary, err := config.ParseAddress(string(c.Args.Bytes()), string(c.Args.Bytes()))
	if err != nil {
		return err
	}
	if link := n.Status().Link; link != nil && link.State != Halted && primary == c.Settings().ReplicaOf {
		c.Reply.Status("OK Already connected to specified master")
		return nil
	}
	n.Settings.SetReplicaOf(primary)
	c.AfterTransaction(n.changeRole)
	c.Reply.OK()
	return nil
}

func (n *Node) changeRole() {
	if n.takeRole() {
		n.RoleChanged()
	}
}

// switchTo follows a primary, or with the zero address becomes one. No shard may be held.
func (n *Node) switchTo(primary config.Address) {
	n.Settings.SetReplicaOf(primary)
	n.changeRole()
}

// FollowNode is REPLICAOF for a cluster. The link copies nothing from a server that refuses the greeting,
// if there is one. The answer to that command becomes the data's Origin. No shard may be held.
func (n *Node) FollowNode(primary config.Address, greeting ...string) {
	if greeting != nil || primary != (config.Address{}) { // a link that is about to stop keeps its check
		n.greeting.Store(&greeting)
	}
	n.switchTo(primary)
}

// takeRole follows the primary that the settings name, afresh, and reports whether anything changed.
func (n *Node) takeRole() (changed bool) {
	n.switching.Lock()
	defer n.switching.Unlock()
	primary := n.Settings.Get().ReplicaOf
	follows := primary != config.Address{}
	if !follows && n.link == nil {
		return false
	}
	n.stopLink()
	n.atRest(func(tx *keyspace.Tx) {
		tx.Databases().Follow(follows)
		var standing Standing
		if n.link != nil {
			standing = n.link.Standing
		}
		n.link, n.lastFed = nil, time.Now()
		if follows {
			n.dropFeeds(errNewHistory)
			n.link = &link{Node: n, primary: primary, state: Waiting, Standing: standing}
		} else if n.history.kept {
			n.fork(newID())
		}
		n.backlog.Lead(!follows && n.history.kept) // after the fork, since a message needs no shard to get in
	})
	if follows {
		n.Log.Info("Following a primary", "primary", primary)
	} else {
		n.Log.Info("This server is now a primary", "offset", n.backlog.End())
	}
	n.startLink()
	return true
}

// startLink and stopLink need switching.
func (n *Node) startLink() {
	if l := n.link; l != nil && n.running != nil {
		ctx, cancel := context.WithCancel(n.running)
		done := make(chan struct{})
		l.stop = func() { cancel(); <-done }
		go func() {
			defer close(done)
			l.run(ctx)
		}()
	}
}

func (n *Node) stopLink() {
	if n.link != nil && n.link.stop != nil {
		n.link.stop()
	}
}

// Finish brings the data to rest for a shutdown, gives replicas up to patience to catch up,
// and calls save. Clients must write no more. If save fails, the link goes on.
func (n *Node) Finish(patience time.Duration, save func() error) error {
	n.switching.Lock()
	defer n.switching.Unlock()
	n.stopLink()
	n.awaitReplicas(patience)
	if err := save(); err != nil {
		n.startLink()
		return err
	}
	n.running = nil
	return nil
}
