package cluster

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/bitloom/bitloom/internal/command"
)

// A description is the map as one client is told it.
type description struct {
	*command.Call
	*View
	node   *Node
	secure bool
}

func (n *Node) describe(c *command.Call) description {
	return description{c, n.View(), n, c.Session.Host.(Host).Secure()}
}

// member gives a node that does not know its address the one that the client has used.
// Redis leaves it empty, which some clients cannot handle.
func (d description) member(id string) Member {
	m := d.Members[id]
	if id == d.node.ID && !d.Shared() {
		m = d.node.address()
	}
	m.Host = cmp.Or(m.Host, hostOf(d.Session.Host.(Host).LocalAddr()))
	return m
}

func hostOf(address net.Addr) string {
	if tcp, ok := address.(*net.TCPAddr); ok {
		return tcp.IP.String()
	}
	return "127.0.0.1"
}

func (n *Node) myID(c *command.Call) error {
	c.Reply.BulkString(n.ID)
	return nil
}

func (n *Node) myShardID(c *command.Call) error {
	c.Reply.BulkString(n.View().ShardID)
	return nil
}

func links(c *command.Call) error {
	c.Reply.Array(0)
	return nil
}

func unknownNode(id string) error {
	return command.Errorf("ERR Unknown node %s", command.Excerpt([]byte(id)))
}

func (n *Node) countFailureReports(c *command.Call) error {
	id := string(c.Args.Bytes())
	if _, known := n.View().Members[id]; !known {
		return unknownNode(id)
	}
	c.Reply.Bit(!n.Alive(id))
	return nil
}

func (n *Node) info(c *command.Call) error {
	v := n.View()
	var assigned, failed, size int
	for _, shard := range v.Shards {
		slots := shard.Slots.Len()
		assigned, size = assigned+slots, size+min(slots, 1)
		if !n.Alive(shard.Primary) {
			failed += slots
		}
	}
	state := "ok"
	if n.Refusal() != nil || size == 0 || c.Settings().RequireFullCoverage && (!v.covered || failed > 0) {
		state = "fail"
	}
	var text strings.Builder
	add := func(name string, value any) { fmt.Fprintf(&text, "cluster_%s:%v\r\n", name, value) }
	add("state", state)
	add("slots_assigned", assigned)
	add("slots_ok", assigned-failed)
	add("slots_pfail", 0)
	add("slots_fail", failed)
	add("known_nodes", len(v.Members))
	add("size", size)
	add("current_epoch", v.Epoch)
	add("my_epoch", v.Shard.Epoch)
	add("stats_messages_sent", 0)
	add("stats_messages_received", 0)
	if n.etcd != nil {
		add("name", c.Settings().ClusterName)
		add("map_version", v.Version)
		add("messages_dropped", n.outboxes.droppedMessages())
		if objection := n.objection(); !v.Leads && objection == nil {
			add("eligible", "yes")
		} else if !v.Leads {
			add("eligible", "no, "+objection.Error())
		}
		if trouble := cmp.Or(n.Trouble(), n.fence.trouble()); trouble == nil {
			add("etcd", "ok")
		} else {
			add("etcd", strings.Join(strings.Fields(trouble.Error()), " "))
		}
	}
	c.Reply.Text(text.String())
	return nil
}

// nodes first asks etcd, if that is quick, because tools compare the answers of all nodes right after a change.
func (n *Node) nodes(c *command.Call) error {
	if n.View().Shared() && n.loaded.Load() && n.Trouble() == nil && !c.Session.InTransaction() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second/2)
		_ = n.Refresh(ctx)
		cancel()
	}
	d := n.describe(c)
	var text strings.Builder
	for _, shardID := range d.sortedShards() {
		for _, id := range d.Shards[shardID].Nodes() {
			text.WriteString(d.line(d.Shards[shardID], id) + "\n")
		}
	}
	c.Reply.Text(text.String())
	return nil
}

func (n *Node) replicas(c *command.Call) error {
	d, id := n.describe(c), string(c.Args.Bytes())
	_, shard := d.ShardOf(id)
	if shard == nil {
		return unknownNode(id)
	} else if shard.Primary != id {
		return command.Error("ERR The specified node is not a master")
	}
	c.Reply.Array(len(shard.Replicas))
	for _, replica := range shard.Replicas {
		c.Reply.BulkString(d.line(shard, replica))
	}
	return nil
}

// line is a node's in CLUSTER NODES. There is no bus, so its port is zero, as are the times of pings.
func (d description) line(shard *Shard, id string) string {
	m, flags, primary, link, slots := d.member(id), "slave", shard.Primary, "connected", ""
	address := fmt.Sprintf("%s:%d@0", m.Host, m.Address(d.secure).Port)
	if m.Hostname != "" {
		address += "," + m.Hostname
	}
	if id == shard.Primary {
		flags, primary, slots = "master", "-", shard.Slots.String()
	}
	if id == d.node.ID {
		flags = "myself," + flags
	} else if !d.node.Alive(id) {
		flags, link = flags+",fail", "disconnected"
	}
	return strings.TrimSpace(fmt.Sprintf("%s %s %s %s 0 0 %d %s %s", id, address, flags, primary, shard.Epoch, link, slots))
}

func (n *Node) slots(c *command.Call) error {
	type run struct {
		first, last int
		nodes       []string
	}
	d := n.describe(c)
	var runs []run
	for _, shard := range d.Shards {
		nodes := slices.DeleteFunc(shard.Nodes(), func(id string) bool { return id != shard.Primary && !n.Alive(id) })
		for first, last := range shard.Slots.Ranges {
			runs = append(runs, run{first, last, nodes})
		}
	}
	slices.SortFunc(runs, func(a, b run) int { return a.first - b.first })
	c.Reply.Array(len(runs))
	for _, r := range runs {
		c.Reply.Array(2 + len(r.nodes))
		c.Reply.Int(r.first)
		c.Reply.Int(r.last)
		for _, id := range r.nodes {
			d.replySlotNode(id)
		}
	}
	return nil
}

func (d description) replySlotNode(id string) {
	m, preferred := d.member(id), d.Settings().EndpointType
	d.Reply.Array(4)
	if endpoint := endpointOf(m, d.Settings()); endpoint == "" {
		d.Reply.Null()
	} else {
		d.Reply.BulkString(endpoint)
	}
	d.Reply.Int(m.Address(d.secure).Port)
	d.Reply.BulkString(id)
	var others []any
	if preferred != "ip" {
		others = append(others, "ip", m.Host)
	}
	if preferred != "hostname" && m.Hostname != "" {
		others = append(others, "hostname", m.Hostname)
	}
	d.replyMap(others)
}

func (n *Node) shards(c *command.Call) error {
	d := n.describe(c)
	c.Reply.Array(len(d.Shards))
	for _, shardID := range d.sortedShards() {
		shard := d.Shards[shardID]
		var bounds []int
		for first, last := range shard.Slots.Ranges {
			bounds = append(bounds, first, last)
		}
		c.Reply.Map(2)
		c.Reply.BulkString("slots")
		c.Reply.Array(len(bounds))
		for _, slot := range bounds {
			c.Reply.Int(slot)
		}
		c.Reply.BulkString("nodes")
		c.Reply.Array(1 + len(shard.Replicas))
		for _, id := range shard.Nodes() {
			d.replyShardNode(id, id == shard.Primary)
		}
	}
	return nil
}

func (d description) replyShardNode(id string, primary bool) {
	m, role, health := d.member(id), "replica", "online"
	fields := []any{"id", id}
	if m.Port != 0 {
		fields = append(fields, "port", int64(m.Port))
	}
	if m.TLSPort != 0 {
		fields = append(fields, "tls-port", int64(m.TLSPort))
	}
	fields = append(fields, "ip", m.Host, "endpoint", endpointOf(m, d.Settings()))
	if m.Hostname != "" {
		fields = append(fields, "hostname", m.Hostname)
	}
	if primary {
		role = "master"
	}
	if !d.node.Alive(id) {
		health = "fail"
	}
	d.replyMap(append(fields, "role", role, "replication-offset", d.node.offsetOf(id), "health", health))
}

// replyMap takes names and values in turn, which are strings or int64s.
func (d description) replyMap(fields []any) {
	d.Reply.Map(len(fields) / 2)
	for _, field := range fields {
		if number, ok := field.(int64); ok {
			d.Reply.Int64(number)
		} else {
			d.Reply.BulkString(field.(string))
		}
	}
}
