package cli

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/bitloom/bitloom/internal/base/hashslot"
)

// isNode asks HELLO, which every user may send.
func isNode(ctx context.Context, client *redis.Client) bool {
	fields, _ := client.Do(ctx, "HELLO").Slice()
	at := slices.Index(fields, any("mode"))
	return at >= 0 && at+1 < len(fields) && fields[at+1] == "cluster"
}

// newClusterClient reaches the cluster of the node that o names.
func newClusterClient(o *redis.Options, readTimeout time.Duration) *redis.ClusterClient {
	const attempts = 16 // with their pauses, about a failover's time
	return redis.NewClusterClient(&redis.ClusterOptions{
		Addrs: []string{o.Addr}, Username: o.Username, Password: o.Password, TLSConfig: o.TLSConfig, Protocol: o.Protocol,
		DialTimeout: o.DialTimeout, ReadTimeout: readTimeout, MaxRedirects: attempts, DisableRoutingPolicies: true,
	})
}

// Clustered reports whether the server is a whole cluster.
func (s *Server) Clustered() bool {
	_, clustered := s.UniversalClient.(*redis.ClusterClient)
	return clustered
}

// Node returns a client of the node at an address, or with none, of the URL's. Only one goroutine may call it.
func (s *Server) Node(address string) *redis.Client {
	options := s.options
	options.Addr = cmp.Or(address, options.Addr)
	if s.nodes[options.Addr] == nil {
		s.nodes[options.Addr] = redis.NewClient(&options)
	}
	return s.nodes[options.Addr]
}

// TagOf returns the hash tag, if one is needed, that lets another key be used together with this one.
func (s *Server) TagOf(key []byte) string {
	for n, slot := 0, hashslot.Of(key); s.Clustered(); n++ { // every slot has a tag of up to six digits
		if tag := "{" + strconv.Itoa(n) + "}"; hashslot.Of([]byte(tag)) == slot {
			return tag
		}
	}
	return ""
}

// A Primary is one of the nodes that have a cluster's keys, or a server that has them all.
type Primary struct {
	*redis.Client
	Slots *[hashslot.Count]bool
}

// Primaries lists those that have slots, in the order of their addresses.
func (s *Server) Primaries(ctx context.Context) (primaries []Primary, err error) {
	cluster, clustered := s.UniversalClient.(*redis.ClusterClient)
	if !clustered {
		return []Primary{{s.UniversalClient.(*redis.Client), (*[hashslot.Count]bool)(slices.Repeat([]bool{true}, hashslot.Count))}}, nil
	}
	var mu sync.Mutex
	err = cluster.ForEachMaster(ctx, func(ctx context.Context, node *redis.Client) error {
		id, err := node.ClusterMyID(ctx).Result()
		if err != nil {
			return err
		}
		ranges, err := node.ClusterSlots(ctx).Result() //nolint:staticcheck // Redis 6 has no CLUSTER SHARDS
		p := Primary{node, new([hashslot.Count]bool)}
		for _, r := range ranges {
			for slot := max(r.Start, 0); slot <= min(r.End, hashslot.Count-1); slot++ {
				p.Slots[slot] = len(r.Nodes) > 0 && r.Nodes[0].ID == id
			}
		}
		mu.Lock()
		defer mu.Unlock()
		primaries = append(primaries, p)
		return err
	})
	slices.SortFunc(primaries, func(a, b Primary) int { return strings.Compare(a.Options().Addr, b.Options().Addr) })
	return primaries, err
}

// Strings yields the keys of strings that match a pattern, some perhaps twice. An error is the last thing that it yields.
func (s *Server) Strings(ctx context.Context, pattern string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		primaries, err := s.Primaries(ctx)
		for i := 0; i < len(primaries) && err == nil; i++ {
			scan := primaries[i].ScanType(ctx, 0, pattern, 10_000, "string").Iterator()
			for key := range scan.Vals(ctx) {
				if !yield(key, nil) {
					return
				}
			}
			err = scan.Err()
		}
		if err != nil {
			yield("", err)
		}
	}
}
