//go:build redis || redisbloom

package differential

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

type starter func(testing.TB, ...string) *harness.Process

func TestFilesOfEveryFamilyMoveBothWays(t *testing.T) {
	steps := []func(*duel){chunkEdges.step, hashStep, setStep, func(d *duel) {
		d.send(join(command{"PFADD", "visitors" + itoa(d.IntN(3))}, d.repeat(0, 50, d.visitor))...)
	}}
	for _, name := range slices.Sorted(maps.Keys(writers)) {
		steps = append(steps, func(d *duel) { d.sendOnSoundSketches(writers[name](d)) })
	}
	t.Run("plain", func(t *testing.T) {
		playWithFiles(t, harness.Redis, func(d *duel) {
			step := pick(d, steps...)
			d.send("DEL", d.key(), d.key())
			for range 15 {
				step(d)
			}
		})
	})
	t.Run("transactions", func(t *testing.T) {
		playWithFiles(t, harness.Redis, func(d *duel) {
			d.send("MULTI")
			for range d.IntN(10) {
				d.send(writers[pick(d, "strings", "keys", "bitmaps", "hashes")](d)...)
			}
			d.send("EXEC")
			d.interfere()
		})
	})
}

// sendOnSoundSketches first deletes any HyperLogLog that a PF command would use and whose runs
// a string command has broken: Bitloom refuses those, where Redis's PFADD may not notice. A count
// of several keys reads all their runs, so on that the servers must agree.
func (d *duel) sendOnSoundSketches(args command) {
	if strings.HasPrefix(args[0], "PF") {
		for _, key := range args[1:] {
			if strings.HasPrefix(d.ask("PFCOUNT", key, key).Raw, "-INVALIDOBJ") {
				d.send("DEL", key)
			}
		}
	}
	d.send(args...)
}

// playWithFiles has both servers log a round, with a rewrite on the way, and save a snapshot at
// its end. Each kind of server must then find the same in each file: what its writer holds.
func playWithFiles(t *testing.T, startRedis starter, step func(*duel)) {
	t.Helper()
	const steps = 100
	playAgainst(t, startRedis(t), (*rounds+3)/4, 1, func(d *duel) {
		d.ask("CONFIG", "SET", "appendonly", "yes")
		ours, theirs := harness.NewClient(d.t, d.ours), harness.NewClient(d.t, d.theirs)
		awaitRewrites := func() {
			ours.AwaitInfo("aof_rewrite_in_progress", "0")
			theirs.AwaitInfo("aof_rewrite_in_progress", "0")
		}
		awaitRewrites()
		rewriteAt := d.IntN(steps)
		for i := range steps {
			if step(d); i == rewriteAt {
				d.send("BGREWRITEAOF")
			}
		}
		d.flush()
		awaitRewrites()
		d.ask("SAVE")
		theirs.AwaitInfo("aof_buffer_length", "0") // Redis answers before it logs while a slow sync is under way

		for writer, client := range map[string]*harness.Client{"Bitloom": ours, "Redis": theirs} {
			dir, want := client.Do("CONFIG", "GET", "dir").Elems[1].Text, client.Contents()
			for appendOnly, other := range map[string]string{"yes": "dump.rdb", "no": "appendonlydir"} {
				load := func(t *testing.T, start starter) map[string]string {
					t.Helper()
					files := t.TempDir()
					require.NoError(t, os.CopyFS(files, os.DirFS(dir)))
					require.NoError(t, os.RemoveAll(filepath.Join(files, other)))
					return start(t, "--dir", files, "--appendonly", appendOnly).Connect(t, harness.RESP2).Contents()
				}
				d.t.Run(writer+"'s files without "+other, func(t *testing.T) {
					foundByRedis := load(t, startRedis)
					// Redis does not log a BITFIELD whose writes all fail, though it lengthens the key.
					if client == ours || appendOnly == "no" {
						require.Equal(t, want, foundByRedis)
					}
					require.Equal(t, foundByRedis, load(t, harness.Bitloom))
				})
			}
			if client == ours {
				check(d.t, "redis-check-rdb", filepath.Join(dir, "dump.rdb"))
				check(d.t, "redis-check-aof", filepath.Join(dir, "appendonlydir", "appendonly.aof.manifest"))
			}
		}
	})
}

func check(t *testing.T, program, path string) {
	t.Helper()
	output, err := exec.Command(program, path).CombinedOutput()
	require.NoError(t, err, "%s: %s", program, output)
}
