package replication

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

const errNoLink command.Error = "NOMASTERLINK Can't SYNC while not connected with my master"

var errTooSlow = errors.New("it is further behind than client-output-buffer-limit or memory allows")

// A request is where a replica would like to resume.
type request struct {
	id     string
	offset int64
	plain  bool // SYNC, whose sender expects no greeting and acknowledges nothing
}

func (n *Node) sync(c *command.Call) error { return n.accept(c, request{id: "?", plain: true}) }

func (n *Node) psync(c *command.Call) error {
	r := request{id: string(c.Args.Bytes()), offset: c.Args.Int() - 1}
	promotes := c.Args.Word("FAILOVER")
	if err := c.Args.Done(); err != nil {
		return err
	}
	if promotes && n.Failover() == nil {
		if err := n.takeOver(r.id); err != nil {
			return err
		}
	}
	return n.accept(c, r)
}

func (n *Node) accept(c *command.Call, r request) error {
	host := c.Session.Host.(Host)
	if err := n.readiness(host.Announced()); err != nil {
		return err
	}
	host.HandOver(func(conn Conn) { n.serve(conn, *host.Announced(), r) })
	return nil
}

func (n *Node) readiness(a *Announcement) error {
	switch {
	case n.Failover() != nil:
		return command.Error("NOMASTERLINK Can't SYNC while failing over")
	case n.Store.Following() && !n.linkUp.Load() && !a.snapshotOnly:
		return errNoLink
	case n.Files.Loading():
		return command.ErrLoading
	}
	return nil
}

// serve feeds a replica until either end gives up.
func (n *Node) serve(conn Conn, a Announcement, r request) {
	if host, _, _ := net.SplitHostPort(conn.RemoteAddr().String()); a.address.Host == "" {
		a.address.Host = host
	}
	f := &feed{Node: n, conn: conn, Announcement: a, request: r, acknowledged: make(chan struct{})}
	f.ctx, f.drop = context.WithCancelCause(conn.Ctx)
	context.AfterFunc(f.ctx, func() { _ = conn.Close() })
	defer f.detach()

	var err error
	n.atRest(func(tx *keyspace.Tx) { err = f.attach(tx) })
	if err == nil {
		err = f.run()
	}
	if refusal, ok := errors.AsType[command.Error](err); ok {
		_, _ = fmt.Fprintf(f, "-%s\r\n", refusal)
	}
	if f.drop(err); errors.Is(context.Cause(f.ctx), context.Canceled) {
		n.Log.Info("Closed the connection of a replica", "replica", a.address)
	} else {
		n.Log.Warn("Lost a replica", "replica", a.address, "reason", context.Cause(f.ctx))
	}
}

// attach gives the feed its place in the backlog, and a copy of the data unless it can resume.
func (f *feed) attach(tx *keyspace.Tx) error {
	if err := f.readiness(&f.Announcement); err != nil {
		return err
	}
	f.dialect.settle(f.backlog.End())
	lost := func() { f.drop(errTooSlow) }
	if f.history.includes(f.id, f.offset) && !f.snapshotOnly && f.dialect.usedAfter(f.offset)&f.lacks(f.Settings.Get()) == 0 {
		f.cursor = f.backlog.Open(f.offset, lost)
	}
	if f.cursor == nil {
		f.takeCopy(tx)
	}
	if f.cursor == nil && !f.snapshotOnly {
		if f.link == nil {
			if !f.history.kept {
				f.history = history{id: newID(), kept: true}
			}
			f.backlog.Lead(true)
		}
		f.offset, f.db = f.backlog.End(), f.backlog.DB()
		f.cursor = f.backlog.Open(f.offset, lost)
	}
	if !f.snapshotOnly {
		f.streamID, f.heard, f.lastFed, f.feeds = f.history.id, time.Now(), time.Now(), append(f.feeds, f)
		f.review(f.Settings.Get())
	}
	return nil
}

func (f *feed) detach() {
	f.closeCopies()
	if f.cursor != nil {
		f.cursor.Close()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.feeds = slices.DeleteFunc(f.feeds, func(other *feed) bool { return other == f })
	f.review(f.Settings.Get())
}

// dropFeeds needs mu.
func (n *Node) dropFeeds(reason error) {
	for _, f := range n.feeds {
		f.drop(reason)
	}
	n.feeds = nil
}
