package takeover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/bitloom/bitloom/internal/base/hashslot"
	"github.com/bitloom/bitloom/internal/tools/cli"
)

// A move is one run of the tool.
type move struct {
	source, target *cli.Server
	wait           time.Duration
	pairs          []pair
	empty          []shard // those of the target that follow nobody yet
	standbys       []shard // the source's replicas
}

// A pair is a primary of Redis's and the one of Bitloom's that follows it.
type pair struct{ from, to shard }

// A shard is known by its primary.
type shard struct {
	*redis.Client
	id    string
	slots []any // the first and last of each range
}

func (s shard) String() string { return s.Options().Addr }

func (s shard) blame(err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", s, err)
	}
	return nil
}

func (s shard) replication(ctx context.Context) (map[string]string, error) {
	info, err := s.InfoMap(ctx, "replication").Result()
	return info["Replication"], s.blame(err)
}

// readNodes reads CLUSTER NODES, which every version has and which lists primaries without slots too.
func readNodes(ctx context.Context, server *cli.Server, asked *redis.Client) (primaries, replicas []shard, err error) {
	text, err := asked.ClusterNodes(ctx).Result()
	for line := range strings.Lines(text) {
		fields := strings.Fields(line)
		if len(fields) < 8 {
			return nil, nil, fmt.Errorf("CLUSTER NODES has the line %.100q", line)
		}
		address, _, _ := strings.Cut(fields[1], "@")
		colon := max(strings.LastIndex(address, ":"), 0)
		ownHost, _, _ := net.SplitHostPort(asked.Options().Addr)
		s := shard{Client: server.Node(net.JoinHostPort(cmp.Or(address[:colon], ownHost), strings.TrimPrefix(address[colon:], ":"))), id: fields[0]}
		for _, slots := range fields[8:] {
			if strings.HasPrefix(slots, "[") {
				return nil, nil, fmt.Errorf("%s is moving a slot, %s: finish the reshard first", s, slots)
			}
			first, last, _ := strings.Cut(slots, "-")
			s.slots = append(s.slots, first, cmp.Or(last, first))
		}
		if slices.Contains(strings.Split(fields[2], ","), "master") {
			primaries = append(primaries, s)
		} else {
			replicas = append(replicas, s)
		}
	}
	slices.SortFunc(primaries, func(a, b shard) int { return strings.Compare(a.String(), b.String()) })
	return primaries, replicas, err
}

func (s shard) slotCount() (count int) {
	for i := 0; i < len(s.slots); i += 2 {
		first, _ := strconv.Atoi(s.slots[i].(string))
		last, _ := strconv.Atoi(s.slots[i+1].(string))
		count += last - first + 1
	}
	return count
}

// readSources returns the source's primaries that have slots.
func (m *move) readSources(ctx context.Context, asked *redis.Client) (sources []shard, err error) {
	if sources, m.standbys, err = readNodes(ctx, m.source, asked); err != nil {
		return nil, err
	}
	covered := 0
	for _, s := range sources {
		covered += s.slotCount()
	}
	if covered != hashslot.Count {
		return nil, fmt.Errorf("the cluster at --from serves only %d of its %d slots", covered, hashslot.Count)
	}
	return slices.DeleteFunc(sources, func(s shard) bool { return len(s.slots) == 0 }), nil
}

// pairUp keeps the pairs of an earlier run, and changes nothing.
func (m *move) pairUp(ctx context.Context) error {
	sources, err := m.readSources(ctx, m.source.Node(""))
	if err != nil {
		return err
	}
	targets, _, err := readNodes(ctx, m.target, m.target.Node(""))
	if err != nil {
		return err
	}
	for _, to := range targets {
		info, err := to.replication(ctx)
		keys, sizeErr := to.DBSize(ctx).Result()
		at := slices.IndexFunc(sources, func(from shard) bool { return slices.Equal(from.slots, to.slots) })
		switch follows := info["role"] == "slave"; {
		case err != nil || sizeErr != nil:
			return cmp.Or(err, to.blame(sizeErr))
		case at >= 0 && sources[at].id == to.id:
			return errors.New("--from and --url lead to the same cluster")
		case follows && at < 0:
			return fmt.Errorf("no primary of Redis's has the slots of %s any more. To start again, send it CLUSTER FOLLOW NO ONE, and then FLUSHALL to each of Bitloom's primaries", to)
		case follows:
			m.pairs, sources = append(m.pairs, pair{sources[at], to}), slices.Delete(sources, at, at+1)
		case keys > 0:
			return fmt.Errorf("%s has %s, and the cluster at --url must be empty", to, cli.Count(int(keys), "key"))
		default:
			m.empty = append(m.empty, to)
		}
	}
	if len(m.empty) < len(sources) {
		return fmt.Errorf("the cluster at --url needs %d primaries, one for each of Redis's, and has %d", len(m.pairs)+len(sources), len(targets))
	}
	for i, from := range sources {
		m.pairs = append(m.pairs, pair{from, m.empty[i]})
	}
	return m.checkSources(ctx)
}

// checkSources asks each of Redis's primaries, since only they know of a move that has begun.
func (m *move) checkSources(ctx context.Context) error {
	for _, asked := range m.pairs {
		now, err := m.readSources(ctx, asked.from.Client)
		if err != nil {
			return asked.from.blame(err)
		}
		for _, p := range m.pairs {
			if !slices.ContainsFunc(now, func(s shard) bool { return s.id == p.from.id && slices.Equal(s.slots, p.from.slots) }) {
				return fmt.Errorf("%s has failed over or has other slots now; run this again", p.from)
			}
		}
	}
	return nil
}

func (m *move) follow(ctx context.Context) error {
	for _, to := range m.empty {
		if err := to.Do(ctx, "CLUSTER", "FLUSHSLOTS").Err(); err != nil {
			return to.blame(err)
		}
	}
	for _, p := range m.pairs {
		host, port, _ := net.SplitHostPort(p.from.String())
		if err := p.to.Do(ctx, append([]any{"CLUSTER", "FOLLOW", host, port}, p.from.slots...)...).Err(); err != nil {
			return p.to.blame(err)
		}
		fmt.Printf("%s follows %s, for %s.\n", p.to, p.from, cli.Count(p.from.slotCount(), "slot"))
	}
	return m.spreadMap(ctx)
}

// spreadMap returns once each of the target's primaries has the latest map, which CLUSTER NODES makes it read.
func (m *move) spreadMap(ctx context.Context) error {
	for _, p := range m.pairs {
		if err := p.to.ClusterNodes(ctx).Err(); err != nil {
			return p.to.blame(err)
		}
	}
	return m.target.Node("").ClusterNodes(ctx).Err()
}
