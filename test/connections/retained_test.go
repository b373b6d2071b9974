package connections

import (
	"context"
	"crypto/rand"
	"fmt"
	"runtime/debug"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/test/harness"
)

// govern makes the embedded server's machine that of the whole process, until the test ends.
func (e embedded) govern(t *testing.T) {
	t.Helper()
	limit, percent := debug.SetMemoryLimit(-1), debug.SetGCPercent(100)
	ctx, stop := context.WithCancel(t.Context())
	var governing sync.WaitGroup
	debug.FreeOSMemory()
	governing.Go(func() { e.budget.Govern(ctx) })
	t.Cleanup(func() {
		stop()
		governing.Wait()
		debug.SetMemoryLimit(limit)
		debug.SetGCPercent(percent)
	})
}

func TestWritesWaitWhileASnapshotHoldsTheLastOfTheMemory(t *testing.T) {
	const keys, length = 1200, 128 << 10 // well over half of the machine
	e := embed(t, listen(t))
	e.govern(t)
	admin, writer, replica, noise := e.connect(), e.connect(), e.connect(), make([]byte, length)
	_, _ = rand.Read(noise)
	admin.set("noise", string(noise))
	id := writer.id()
	writeAll := func() { writer.send(numbered("BITOP NOT ", keys, " noise;") + "PING") }
	hearAll := func() {
		for range keys {
			writer.hears("131072")
		}
		writer.hears("PONG")
	}
	writeAll()
	hearAll()

	replica.send("SYNC") // and reads nothing, so its snapshot stays
	admin.awaitInfo("connected_slaves", "1")
	admin.expect("FLUSHALL", "OK")
	admin.set("noise", string(noise))
	writeAll()
	harness.Await(t, "a writer to wait while the heap is full", func() bool {
		return admin.describe(id)["flags"] == "b"
	})
	assert.Less(t, memory.Resident(), int64(embeddedMachine))
	assert.Less(t, number(t, admin.do("DBSIZE").Text), keys)

	replica.Close()
	hearAll()
}

func TestAScriptOutlastsAFullCopyThatHoldsTheLastOfTheMemory(t *testing.T) {
	const keys, length = 1200, 128 << 10
	e := embed(t, listen(t))
	e.govern(t)
	admin, replica, noise := e.connect(), e.connect(), make([]byte, length)
	_, _ = rand.Read(noise)
	admin.set("noise", string(noise))
	rewrite := func(from, to int) string {
		return fmt.Sprintf(`EVAL "for key = %d, %d do redis.call('BITOP', 'NOT', key, 'noise') end" 0`, from, to)
	}
	admin.expect(rewrite(1, keys), "nil")

	replica.send("SYNC")
	admin.awaitInfo("connected_slaves", "1")
	admin.expect(rewrite(1, keys/4), "nil") // these copies do not count against the next script
	admin.expect(rewrite(keys/4+1, keys), "nil")
	assert.Less(t, memory.Resident(), int64(embeddedMachine))
	admin.awaitInfo("connected_slaves", "0")
}
