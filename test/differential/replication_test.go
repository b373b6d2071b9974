//go:build redis || redisbloom

package differential

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

// fleeting is the longest life, in milliseconds, of what is to expire during a round.
const fleeting = 20

func TestReplicasEndEqualToTheirPrimaries(t *testing.T) {
	steps := []func(*duel){chunkEdges.step, hashStep, setStep, listStep, zsetStep, func(d *duel) {
		key := func() string { return "visitors" + itoa(d.IntN(3)) }
		d.send(pick(d, join(command{"PFADD", key()}, d.repeat(0, 50, d.visitor)), command{"PFCOUNT", key()}, command{"PFMERGE", key(), key()})...)
	}}
	for _, name := range slices.Sorted(maps.Keys(writers)) {
		if name != "hyperloglogs" { // the servers differ on those that other families have damaged
			steps = append(steps, func(d *duel) { d.send(writers[name](d)...) })
		}
	}
	playWithReplicas(t, harness.Redis, func(d *duel) {
		step := pick(d, steps...)
		d.send("DEL", d.key(), d.key())
		for range 15 {
			step(d)
		}
	}, unrepeatableCommand)
}

// unrepeatableCommand depends on the clock or on chance, or is one that only Bitloom has.
func unrepeatableCommand(d *duel) command {
	key, soon, offset := d.key(), itoa(d.between(1, fleeting)), func() string { return itoa(d.IntN(200_000)) }
	return pick(d,
		command{"PEXPIRE", key, soon}, command{"SET", key, "7", "PX", soon}, command{"GETEX", key, "PX", soon},
		command{"MSETEX", "2", key, "1", d.key(), "2", "PX", soon}, command{"HPEXPIRE", key, soon, "FIELDS", "1", "field"},
		command{"HINCRBY", key, "field", "1"}, command{"INCRBYFLOAT", key, "0.1"}, command{"DEL", key},
		command{"SADD", key, offset(), offset(), offset()}, command{"SPOP", key, "2"},
		join(command{pick(d, "BM.ADD", "BM.REM"), key}, d.repeat(1, 5, offset)), command{"BM.STORE", key, "1|2", d.key(), d.key()},
		command{"EVAL", "redis.pcall('SET', KEYS[1], redis.call('TIME')[2], 'PX', ARGV[1]) redis.pcall('SPOP', KEYS[2]) " +
			"return redis.pcall('INCR', KEYS[1])", "2", key, d.key(), soon},
		command{"EVAL", "redis.call('SELECT', 1) redis.call('SET', KEYS[1], math.random()) redis.call('LPUSH', KEYS[1], 'fails')", "1", key},
		anyCommand(d), listCommand(d, key), fieldCommand(d, key),
	)
}

// playWithReplicas gives Bitloom a replica of each kind, and Redis one of Bitloom, each at a random
// moment. After the steps, each primary is sent commands whose replies are not compared.
func playWithReplicas(t *testing.T, startRedis starter, step func(*duel), loose func(*duel) command) {
	t.Helper()
	const steps = 60
	playAgainst(t, startRedis(t, "--repl-diskless-sync-delay", "0", "--shutdown-timeout", "0"), (*rounds+3)/4, 1, func(d *duel) {
		ours, theirs := harness.NewClient(d.t, d.ours), harness.NewClient(d.t, d.theirs)
		ours.Do("CONFIG", "SET", "replicas-have-redisbloom", "yes", "replicas-have-new-streams", "yes", "shutdown-timeout", "0")
		ours.Do("CONFIG", "RESETSTAT")
		pairings := []struct {
			name             string
			start            starter
			primary, replica *harness.Client
			at               int
		}{
			{"Bitloom follows Bitloom", harness.Bitloom, ours, nil, d.IntN(steps)},
			{"Redis follows Bitloom", startRedis, ours, nil, d.IntN(steps)},
			{"Bitloom follows Redis", harness.Bitloom, theirs, nil, d.IntN(steps)},
		}
		for i := range steps {
			step(d)
			for j := range pairings {
				if p := &pairings[j]; p.at == i {
					d.flush()
					p.replica = replicaOf(d.t, p.primary, p.start)
				}
			}
		}
		compare := func() {
			for _, p := range pairings {
				want, got := settledContents(d.t, p.primary, p.replica)
				require.Equal(d.t, want, got, p.name)
			}
		}
		d.flush()
		compare()
		for range 10 {
			for range 60 {
				args := loose(d)
				d.askOne(d.ours, args...)
				d.askOne(d.theirs, args...)
			}
			time.Sleep((fleeting + 1) * time.Millisecond)
			compare()
		}
		require.Equal(d.t, "2", ours.Info("sync_full"), "a further copy could hide a difference")
		d.ask("FLUSHALL")
	})
}

func replicaOf(t *testing.T, primary *harness.Client, start starter) *harness.Client {
	t.Helper()
	replica := start(t, "--replicaof", "127.0.0.1", primary.Info("tcp_port")).Connect(t, harness.RESP2)
	replica.AwaitInfo("master_link_status", "up")
	return replica
}

// settledContents reads both servers at one offset. Reading can expire keys, and so move it.
func settledContents(t *testing.T, primary, replica *harness.Client) (want, got map[string]string) {
	t.Helper()
	offset := func(c *harness.Client) int {
		n, err := strconv.Atoi(c.Info("master_repl_offset"))
		require.NoError(t, err)
		return n
	}
	for giveUp := time.Now().Add(harness.Patience); ; time.Sleep(time.Millisecond) {
		require.True(t, time.Now().Before(giveUp) && !strings.Contains(replica.Do("INFO").Text, "master_link_halted:1"),
			replica.Do("INFO", "replication").Text)
		if at := offset(primary); offset(replica) == at && replica.Info("master_link_status") == "up" {
			if want, got = withoutEmpty(primary.Contents()), withoutEmpty(replica.Contents()); offset(primary) == at {
				return want, got
			}
		}
	}
}

// withoutEmpty leaves out hashes whose fields have all expired, which a server shows until it deletes them.
func withoutEmpty(contents map[string]string) map[string]string {
	maps.DeleteFunc(contents, func(_, value string) bool {
		return strings.HasPrefix(value, "hash ") && strings.Contains(value, `: "" `)
	})
	return contents
}
