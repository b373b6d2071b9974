// Package replication is both ends of PSYNC, Redis's replication protocol.
//
// A primary sends each replica a feed: a snapshot, unless the replica can resume, and then
// the backlog. A replica has one link, which applies the primary's commands and copies
// their bytes to its own backlog, for its own replicas and for the day of its promotion.
//
// The lock order is switching, steady, shards, mu, and then the backlog's.
package replication

import (
	"context"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bitloom/bitloom/internal/base/sched"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/persist"
	"github.com/bitloom/bitloom/internal/store/journal"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

const (
	errReadOnly   command.Error = "READONLY You can't write against a read only replica."
	errNoReplicas command.Error = "NOREPLICAS Not enough good replicas to write."

	tick = 100 * time.Millisecond
)

// Options are what a Node works with.
type Options struct {
	Store    *keyspace.Store
	Settings *config.Live
	Files    *persist.Manager
	Log      *slog.Logger
	// Families are the commands that a primary may send.
	Families []command.Family
	// Served returns the clients' commands, in whose statistics the primary's count too.
	Served func() *command.Table
	// Enlist shows the connection to the primary among the clients, and gives session its Host.
	Enlist func(ctx context.Context, conn net.Conn, session *dispatch.Session) Client
	// AwaitResume returns once writes are not paused.
	AwaitResume func(context.Context)
	// RoleChanged follows each change of the primary. No lock is held.
	RoleChanged func()
	// MayAcknowledge is false once another server may have replaced this one, so that WAIT can promise nothing.
	MayAcknowledge func() bool
}

// A Client is the server's view of the connection to the primary.
type Client interface {
	// Applied follows each batch of commands.
	Applied(bytes int64)
	Close()
}

// A Node is a server's part in replication.
type Node struct {
	Options
	backlog                  *journal.Backlog
	dialect                  dialect
	good                     atomic.Int64             // replicas that are in touch
	greeting                 atomic.Pointer[[]string] // in a cluster
	linkUp                   atomic.Bool
	failover                 atomic.Pointer[failover]
	receivedBytes, sentBytes atomic.Int64 // on all links and feeds

	switching sync.Mutex
	running   context.Context // nil while no link may run
	// steady is held while the data is ahead of the backlog, which is while a link applies commands.
	steady sync.Mutex

	mu          sync.Mutex
	history     history
	link        *link // nil on a primary; changed under switching too
	feeds       []*feed
	waiters     map[*waiter]struct{}
	syncs       Syncs
	allAttempts int64
	pinged      time.Time
	lastFed     time.Time
	quiet       bool // during Quiesce
}

// New gives the store a backlog, and the role that the settings ask for.
func New(o Options) *Node {
	n := &Node{Options: o, backlog: journal.NewBacklog(o.Store.Budget), history: history{id: newID()}, waiters: map[*waiter]struct{}{}}
	o.Store.Backlog, n.pinged = n.backlog, time.Now()
	o.Settings.OnChange(n.apply)
	_ = n.apply(o.Settings.Get())
	n.takeRole()
	return n
}

func (n *Node) apply(s *config.Settings) error {
	most := n.Store.Budget.Machine() / 4 // as for any client, even with no limit set
	if hard := int64(s.ReplicaOutput.Hard); hard > 0 {
		most = min(most, hard)
	}
	n.backlog.SetLimits(min(int64(s.BacklogSize), n.Store.Budget.Machine()/4), most)
	n.mu.Lock()
	defer n.mu.Unlock()
	n.review(s)
	return nil
}

// Run follows the primary, if any, and looks after the replicas, until ctx ends. The data must be loaded.
func (n *Node) Run(ctx context.Context) {
	n.switching.Lock()
	n.running = ctx
	n.startLink()
	n.switching.Unlock()
	sched.Every(ctx, tick, n.upkeep)
	if f := n.failover.Load(); f != nil {
		f.decide(ctx.Err())
	}
	n.switching.Lock()
	defer n.switching.Unlock()
	n.stopLink()
	n.running = nil
}

// Refusal returns the error that clients' writes must get instead of running, or nil.
func (n *Node) Refusal() error {
	if n.Store.Following() {
		return errReadOnly
	}
	if s := n.Settings.Get(); s.MinReplicas > 0 && s.MinReplicasLag > 0 && n.good.Load() < int64(s.MinReplicas) {
		return errNoReplicas
	}
	return nil
}

// LinkUp reports whether a replica is applying its primary's stream.
func (n *Node) LinkUp() bool { return n.linkUp.Load() }

// Stale reports whether reads must be refused because the link is down.
func (n *Node) Stale() bool {
	return n.Store.Following() && !n.linkUp.Load() && !n.Settings.Get().ServeStaleData
}

// atRest runs do while the data is exactly that of the backlog's end, and mu is held.
func (n *Node) atRest(do func(*keyspace.Tx)) {
	n.steady.Lock()
	defer n.steady.Unlock()
	n.Store.WithAllShards(func(tx *keyspace.Tx) {
		n.mu.Lock()
		defer n.mu.Unlock()
		do(tx)
	})
}
