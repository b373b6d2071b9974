package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
)

// A presence is what a running node keeps in etcd, under a lease. It only informs clients and
// operators: leases can end early or late, so no failover depends on one.
type presence struct {
	Member
	Offset int64 `json:"offset"`
}

// attendance is what a node knows of who is running.
type attendance struct {
	host atomic.Pointer[string] // the node's own, as far as it has learned it
	// others has nil for a member that is absent, and no entry for one that has only just joined.
	others atomic.Pointer[map[string]*presence]
	// counted is for how long the others take the node for present, and so tell it of moves. It is nil at first.
	counted atomic.Pointer[lease]

	mu        sync.Mutex
	lease     clientv3.LeaseID
	published presence
}

func (n *Node) presenceKey(id string) string { return n.Prefix() + "nodes/" + id }

// address returns where the node can be reached.
func (n *Node) address() Member {
	s := n.Settings.Get()
	m := Member{
		Host: s.ClusterAnnounceIP, Hostname: s.ClusterAnnounceHostname,
		Port: cmp.Or(s.ClusterAnnouncePort, s.Port), TLSPort: cmp.Or(s.ClusterAnnounceTLSPort, s.TLSPort),
	}
	if learned := n.attendance.host.Load(); m.Host == "" && learned != nil {
		m.Host = *learned
	}
	return m
}

// findHost keeps a restarted member's address, unless the machine no longer has it, as when a container
// is replaced. Then it takes the one that leads to etcd.
func (n *Node) findHost(ctx context.Context) {
	if !n.View().Shared() {
		return
	}
	host := n.View().Members[n.ID].Host
	own, _ := net.InterfaceAddrs()
	isHost := func(a net.Addr) bool { network, ok := a.(*net.IPNet); return ok && network.IP.String() == host }
	if !net.ParseIP(host).IsLoopback() && !slices.ContainsFunc(own, isHost) {
		for _, endpoint := range n.Settings.Get().Etcd {
			parsed, _ := url.Parse(endpoint) // the setting has checked it
			// Connecting a UDP socket picks a route and sends nothing.
			if conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "udp", parsed.Host); err == nil {
				host = conn.LocalAddr().(*net.UDPAddr).IP.String()
				_ = conn.Close()
				break
			}
		}
	}
	n.attendance.host.Store(&host)
}

// attend shows the others that the node is running, and learns which of them are.
func (n *Node) attend(ctx context.Context) {
	n.AwaitRole(ctx) // so that a restarted node checks in as soon as it may serve
	n.repeat(ctx, func(ctx context.Context) {
		if n.View().Shared() && n.Trouble() == nil && n.checkIn(ctx) == nil {
			n.takeAttendance(ctx)
		}
	})
	leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second/2)
	defer cancel()
	n.attendance.mu.Lock()
	defer n.attendance.mu.Unlock()
	if lease := n.attendance.lease; lease != clientv3.NoLease && n.Trouble() == nil {
		if client, err := n.Etcd(); err == nil {
			_, _ = client.Revoke(leaving, lease) // or else it runs out
		}
	}
}

// presenceTime lets a node that is cut off notice so before the others take it for absent.
func (n *Node) presenceTime() time.Duration { return max(n.Timeout(), n.patience()+3*n.interval()) }

// missed reports whether the node may have been taken for absent, as when it was frozen, since it last read the map.
func (a *attendance) missed() bool {
	counted := a.counted.Load()
	return counted != nil && counted.left(1) <= 0
}

// checkIn registers the node, and then reads whatever it may not have been told of while it was absent.
func (n *Node) checkIn(ctx context.Context) error {
	renewed := &lease{time.Now(), n.presenceTime()}
	err := n.register(ctx)
	if err == nil && n.attendance.missed() {
		err = n.Refresh(ctx)
	}
	if err == nil {
		n.attendance.counted.Store(renewed)
	}
	return err
}

// register writes or renews the node's presence.
func (n *Node) register(ctx context.Context) error {
	client, err := n.Etcd()
	if err != nil {
		return err
	}
	a := &n.attendance
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.lease != clientv3.NoLease {
		if _, err := client.KeepAliveOnce(ctx, a.lease); errors.Is(err, rpctypes.ErrLeaseNotFound) {
			a.lease = clientv3.NoLease
		} else if err != nil {
			return n.etcd.explain(err)
		}
	}
	if a.lease == clientv3.NoLease {
		granted, err := client.Grant(ctx, int64(math.Ceil(n.presenceTime().Seconds())))
		if err != nil {
			return n.etcd.explain(err)
		}
		a.lease, a.published = granted.ID, presence{}
	}
	if now := (presence{n.address(), n.Replication.Status().Offset}); now != a.published {
		encoded, _ := json.Marshal(now)
		if _, err := client.Put(ctx, n.presenceKey(n.ID), string(encoded), clientv3.WithLease(a.lease)); err != nil {
			return n.etcd.explain(err)
		}
		a.published = now
	}
	return nil
}

// present returns the running nodes, by id.
func (n *Node) present(ctx context.Context) (map[string]*presence, error) {
	client, err := n.Etcd()
	if err != nil {
		return nil, err
	}
	prefix := n.presenceKey("")
	found, err := client.Get(ctx, prefix, clientv3.WithPrefix())
	if err != nil {
		return nil, n.etcd.explain(err)
	}
	nodes := map[string]*presence{}
	for _, pair := range found.Kvs {
		if p := new(presence); json.Unmarshal(pair.Value, p) == nil {
			nodes[string(pair.Key[len(prefix):])] = p
		}
	}
	return nodes, nil
}

func (n *Node) takeAttendance(ctx context.Context) {
	members := n.View().Members // each of which registered before it joined
	if nodes, err := n.present(ctx); err == nil {
		others := map[string]*presence{}
		for id := range members {
			others[id] = nodes[id]
		}
		n.attendance.others.Store(&others)
	}
}

// checkOnlyHolder keeps a server that was started on a copy of a node's directory from becoming that node.
func (n *Node) checkOnlyHolder(ctx context.Context) error {
	nodes, err := n.present(ctx)
	n.attendance.mu.Lock()
	defer n.attendance.mu.Unlock()
	holder := nodes[n.ID]
	if holder != nil && holder.Address(false) != n.address().Address(false) && holder.Member != n.attendance.published.Member {
		return fmt.Errorf("the server at %s has this node's id: each node needs a directory of its own, and no copy of %s", holder.Address(false), n.path)
	}
	return err
}

func (n *Node) presenceOf(id string) (p *presence, known bool) {
	if others := n.attendance.others.Load(); others != nil {
		p, known = (*others)[id]
	}
	return p, known
}

// Alive reports whether a member was in touch with etcd when this node last looked.
func (n *Node) Alive(id string) bool {
	p, known := n.presenceOf(id)
	return id == n.ID || !known || p != nil
}

func (n *Node) offsetOf(id string) int64 {
	if id == n.ID {
		return n.Replication.Status().Offset
	} else if p, _ := n.presenceOf(id); p != nil {
		return p.Offset
	}
	return 0
}
