package replication

import (
	"slices"
	"time"

	"github.com/bitloom/bitloom/internal/config"
)

// Status is what INFO and the metrics report.
type Status struct {
	// Link is nil on a primary.
	Link     *LinkStatus
	Replicas []ReplicaStatus
	// Offset is how far the data has come in the stream that ID names.
	ID     string
	Offset int64
	// FormerID, if set, names the same stream up to ForkedAt.
	FormerID string
	ForkedAt int64
	// Backlog is how many bytes before Offset are held, if HasBacklog.
	Backlog    int64
	HasBacklog bool
	// AllAttempts counts the connections that have been tried to any primary.
	AllAttempts int64
	Syncs       Syncs
	Failover    FailoverState
}

// Syncs counts how replicas were served.
type Syncs struct{ Full, Resumed, NotResumed int64 }

// A LinkState is how far a replica has come with its primary.
type LinkState string

// The states of a link.
const (
	Waiting    LinkState = "waiting" // for the next attempt
	Connecting LinkState = "connecting"
	Copying    LinkState = "copying"
	Up         LinkState = "up"
	// Halted means that the primary sent what cannot be applied. Only REPLICAOF tries again.
	Halted LinkState = "halted"
)

// LinkStatus describes a replica's link to its primary.
type LinkStatus struct {
	Primary config.Address
	State   LinkState
	// Cause is why the link last failed. It is nil while the link is up.
	Cause error
	Standing
	// LastHeard is when the primary last sent anything.
	LastHeard time.Time
	// Copied is how many bytes of a full copy have arrived.
	Copied int64
	// UpSince is when the link last came up, and Attempts how often it has tried to since REPLICAOF.
	UpSince  time.Time
	Attempts int64
}

// Standing is what speaks against a replica's data. Naming another primary does not mend it.
type Standing struct {
	// DownSince is zero while the link is up, and until it first has been.
	DownSince time.Time
	// Downtime sums the outages that have ended.
	Downtime time.Duration
	// Unfit lasts from a halt, or from dropping the old data, until the link is up again.
	Unfit bool
	// Foreign means that a primary has named another stream, in which the offset counts for nothing.
	Foreign bool
	// Drifting means that a Top-K has taken items since the last full copy, with other random numbers than the primary's.
	Drifting bool
	// Origin is what the primary that the data follows has answered to FollowNode's greeting, since OriginSince.
	Origin      string
	OriginSince time.Time
}

// downtime includes the present outage.
func (s *Standing) downtime() time.Duration {
	return s.Downtime + either(s.DownSince.IsZero(), 0, time.Since(s.DownSince))
}

// ReplicaStatus describes a replica, as this server sees it.
type ReplicaStatus struct {
	Address config.Address
	// Online is false while it takes a full copy.
	Online bool
	// Offset is the last that it acknowledged, and Lag how long ago that was.
	Offset int64
	Lag    time.Duration
}

// Status returns the present state. The caller may hold shards.
func (n *Node) Status() Status {
	n.mu.Lock()
	defer n.mu.Unlock()
	h := n.history
	start, end := n.backlog.Held()
	s := Status{ID: h.id, Offset: end, FormerID: h.formerID, ForkedAt: h.forkedAt, Backlog: end - start, HasBacklog: h.kept, Syncs: n.syncs}
	s.Failover, s.AllAttempts = n.failoverState(), n.allAttempts
	if l := n.link; l != nil {
		s.Link = &LinkStatus{l.primary, l.state, l.cause, l.Standing, time.Unix(0, l.heard.Load()), l.received.Load(), l.cameUp, l.attempts}
	}
	for _, f := range n.feeds {
		s.Replicas = append(s.Replicas, ReplicaStatus{f.address, f.online, f.applied, time.Since(f.heard)})
	}
	return s
}

func (s *Status) online() []ReplicaStatus {
	return slices.DeleteFunc(slices.Clone(s.Replicas), func(r ReplicaStatus) bool { return !r.Online })
}

// Traffic returns the bytes that have come from primaries and gone to replicas.
func (n *Node) Traffic() (received, sent int64) { return n.receivedBytes.Load(), n.sentBytes.Load() }

// ResetStats zeroes the counts of Syncs and of Traffic.
func (n *Node) ResetStats() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.syncs = Syncs{}
	n.receivedBytes.Store(0)
	n.sentBytes.Store(0)
}
