package connections

import (
	"context"
	"crypto/rand"
	"fmt"
	"runtime/debug"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bitloom/bitloom/internal/memory"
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

	batch, deleteMany := e.connect(), "DEL"+numbered("missing", 5000, "")
	batch.expect("MULTI;"+deleteMany+";EXEC", "OK", "QUEUED", "[0]")

	replica.send("SYNC") // and reads nothing, so its snapshot stays
	admin.awaitInfo("connected_slaves", "1")
	batch.expect("DEL one", "0")
	batch.send(deleteMany)
	admin.awaitInfo("blocked_clients", "1") // it could copy a segment for each key
	admin.expect("FLUSHALL", "OK")
	admin.set("noise", string(noise))
	writeAll()
	await(t, "a writer to wait while the heap is full", func() bool {
		return admin.describe(id)["flags"] == "b"
	})
	assert.Less(t, memory.Resident(), int64(embeddedMachine))
	assert.Less(t, number(t, admin.do("DBSIZE").Text), keys)

	replica.Close()
	batch.hears("0")
	hearAll()
}

func TestAScriptEndsWhenASnapshotHoldsTheLastOfTheMemory(t *testing.T) {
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
	admin.expect(rewrite(keys/4+1, keys), "-OOM command not allowed…")
	assert.Less(t, memory.Resident(), int64(embeddedMachine))

	replica.Close()
	admin.awaitInfo("connected_slaves", "0")
	admin.expect(rewrite(keys/4+1, keys/2), "nil")
}
