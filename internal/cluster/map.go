package cluster

import (
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/bitloom/bitloom/internal/config"
)

// mapFormat changes when a server that does not know a new field must not read the map.
const mapFormat = 1

// A Map says which nodes form a cluster and who serves each slot. It is stored as JSON.
// One that is in use is never changed: Node.Update changes a copy.
type Map struct {
	Format int `json:"format"`
	// ID tells this cluster from any other of the same name. It is empty until a node has met another.
	ID string `json:"id"`
	// Version counts the changes, and Republished how often the map was put back into etcd.
	Version     int64 `json:"version"`
	Republished int64 `json:"republished"`
	// Epoch is the highest that a shard has had.
	Epoch   int64             `json:"epoch"`
	Members map[string]Member `json:"members"` // by node id
	Shards  map[string]*Shard `json:"shards"`  // by shard id
}

// A Member is where a node can be reached.
type Member struct {
	// Host is empty if the node has neither been told its address nor met another.
	Host     string `json:"host"`
	Hostname string `json:"hostname,omitempty"`
	Port     int    `json:"port,omitempty"`
	TLSPort  int    `json:"tlsPort,omitempty"`
}

// A Shard is a primary, its replicas and its slots, of which it may have none. Each member is in one.
type Shard struct {
	Primary string `json:"primary"`
	// Epoch rises when the shard gets another primary.
	Epoch    int64    `json:"epoch"`
	Replicas []string `json:"replicas,omitempty"`
	Slots    Slots    `json:"slots"`
	// Source is the primary of another cluster that the shard is being imported from. Meanwhile it takes no writes.
	Source *config.Address `json:"source,omitempty"`
	// Cancelled rises to keep the moves of slots that are under way, in or out, from taking effect.
	Cancelled int64 `json:"cancelled,omitempty"`
}

// Address returns the member's TLS or plain address, or the only one that it has.
func (m Member) Address(secure bool) config.Address {
	if secure && m.TLSPort != 0 || m.Port == 0 {
		return config.Address{Host: m.Host, Port: m.TLSPort}
	}
	return config.Address{Host: m.Host, Port: m.Port}
}

// Nodes returns the ids of the primary and then the replicas.
func (s *Shard) Nodes() []string { return append([]string{s.Primary}, s.Replicas...) }

const idBytes = 20

func newID() string {
	var id [idBytes]byte
	_, _ = rand.Read(id[:]) // it never fails
	return hex.EncodeToString(id[:])
}

func isID(text string) bool {
	id, err := hex.DecodeString(text)
	return err == nil && len(id) == idBytes
}

// soloMap returns the map of a node that knows no other and has no slots.
func soloMap(id string, self Member) *Map {
	return &Map{Format: mapFormat, Members: map[string]Member{id: self}, Shards: map[string]*Shard{newID(): {Primary: id}}}
}

// ShardOf returns the shard that a node is in, or nil if it is no member.
func (m *Map) ShardOf(node string) (id string, shard *Shard) {
	for id, shard := range m.Shards {
		if shard.Primary == node || slices.Contains(shard.Replicas, node) {
			return id, shard
		}
	}
	return "", nil
}

// Owner returns the shard that has a slot, or nil.
func (m *Map) Owner(slot int) (id string, shard *Shard) {
	for id, shard := range m.Shards {
		if shard.Slots.Has(slot) {
			return id, shard
		}
	}
	return "", nil
}

// Assigned returns the slots that have an owner.
func (m *Map) Assigned() (assigned Slots) {
	for _, shard := range m.Shards {
		assigned = assigned.Union(&shard.Slots)
	}
	return assigned
}

// NextEpoch returns an epoch that no shard has had.
func (m *Map) NextEpoch() int64 {
	m.Epoch++
	return m.Epoch
}

// Promote makes a replica its shard's primary, in a new epoch, and the old primary a replica.
func (m *Map) Promote(replica string) {
	_, shard := m.ShardOf(replica)
	shard.Replicas[slices.Index(shard.Replicas, replica)] = shard.Primary
	shard.Primary, shard.Epoch = replica, m.NextEpoch()
}

func (m *Map) sortedShards() []string { return slices.Sorted(maps.Keys(m.Shards)) }

func (m *Map) encode() []byte {
	encoded, _ := json.Marshal(m) // none of its types can fail
	return encoded
}

func decodeMap(encoded []byte) (*Map, error) {
	m := new(Map)
	if err := json.Unmarshal(encoded, m); err != nil {
		return nil, err
	}
	return m, m.check()
}

// check enforces what the rest of the package relies on.
func (m *Map) check() error {
	if m.Format != mapFormat {
		return fmt.Errorf("the map has format %d, and this server reads only %d", m.Format, mapFormat)
	}
	if m.Members == nil || m.Shards == nil {
		return fmt.Errorf("the map of version %d lists no members or no shards", m.Version)
	}
	var assigned Slots
	placed := map[string]bool{}
	for id, shard := range m.Shards {
		if shard == nil || !isID(id) {
			return fmt.Errorf("shard %.50q is malformed", id)
		}
		if twice := assigned.Common(&shard.Slots); twice.Len() > 0 {
			return fmt.Errorf("two shards have slots %.100s", &twice)
		}
		assigned = assigned.Union(&shard.Slots)
		for _, node := range shard.Nodes() {
			if _, known := m.Members[node]; !known || placed[node] {
				return fmt.Errorf("node %.50q is no member, or is listed twice", node)
			}
			placed[node] = true
		}
	}
	for id, member := range m.Members {
		if !placed[id] || !isID(id) || !blankOrHost(member.Host) || !blankOrHost(member.Hostname) {
			return fmt.Errorf("node %.50q is malformed, or is in no shard", id)
		}
	}
	return nil
}

func blankOrHost(name string) bool { return name == "" || config.IsHost(name) }

// changed returns the next version of m, or m itself if change leaves its copy as it was.
func (m *Map) changed(change func(*Map) error) (*Map, error) {
	before := m.encode()
	next, err := decodeMap(before)
	if err != nil {
		return nil, err
	}
	if err := change(next); err != nil {
		return nil, err
	}
	if slices.Equal(before, next.encode()) {
		return m, nil
	}
	next.Version++
	return next, next.check()
}
