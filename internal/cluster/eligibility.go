package cluster

import (
	"errors"
	"time"
)

// These are why a replica does not take over by itself.
var (
	errUnassessed = errors.New("it has not read its primary's heartbeat")
	errUnwilling  = errors.New("cluster-replica-no-failover is set")
	errHalted     = errors.New("its link has halted")
	errNoCopy     = errors.New("it has not been linked to its primary since either started")
	errLagging    = errors.New("it lags too far behind its primary")
)

// A mark is the offset in a heartbeat, and when that was first seen.
type mark struct {
	offset int64
	seen   time.Time
}

// progress follows a replica through its primary's heartbeats. So a replica is not behind for the
// time in which its primary wrote nothing, or was dead.
type progress struct {
	latest, awaited mark
	reached         time.Time // when the last heartbeat that it has caught up with was seen
}

// lag returns for how long the primary has been writing what a replica lacks, which got its copy at the given time.
func (p *progress) lag(offset int64, copied time.Time) time.Duration {
	if offset >= p.latest.offset {
		p.awaited = p.latest
	}
	if offset >= p.awaited.offset {
		p.reached, p.awaited = p.awaited.seen, p.latest
	}
	return max(min(p.latest.seen.Sub(p.reached), p.latest.seen.Sub(copied)), 0)
}

// assess returns how far a replica has come in its primary's writes, and why it is not eligible, if so.
func (e *elector) assess(v *View) (offset int64, objection error) {
	status, settings := e.Replication.Status(), e.Settings.Get()
	link := status.Link
	if link == nil || link.Unfit || e.Store.Damaged() {
		return 0, errHalted
	}
	// A primary that is back with its data loses its place only to a replica that has all but the last writes.
	primary := e.bids[v.Shard.Primary]
	tolerated := float64(settings.ReplicaValidityFactor)
	if primary.Vacant && !primary.Empty {
		tolerated = 1
	}
	if link.Origin == "" || link.Origin != e.heartbeat.Tenure || link.Foreign {
		e.progress.awaited, objection = e.progress.latest, errNoCopy
	} else if offset = status.Offset; e.progress.lag(offset, link.OriginSince).Seconds() > tolerated*e.Timeout().Seconds() && tolerated > 0 {
		objection = errLagging
	}
	switch {
	case settings.ReplicaNoFailover:
		return offset, errUnwilling
	case primary.Empty && e.hasKeys(): // any data is better than none
		return offset, nil
	}
	return offset, objection
}

// objection returns why this replica would not take over by itself, or nil.
func (n *Node) objection() error {
	if verdict := n.elections.verdict.Load(); verdict != nil {
		return *verdict
	}
	return errUnassessed
}
