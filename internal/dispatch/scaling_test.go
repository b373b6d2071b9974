package dispatch_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/journal"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

const (
	users = 1_000_000
	depth = 48
)

// In a mix, ID stands for a user, FEW for one of 64 things, DAY for one of 31 and BIT for 0 or 1.
var mixes = []struct{ name, setup, operation string }{
	{"scattered", "SETBIT sign:ID 30 1", "SETBIT sign:ID DAY BIT"},
	{"hot", "SETBIT day ID 1", "SETBIT day ID BIT"},
	{"days", "SETBIT day:FEW ID 1", "SETBIT day:FEW ID BIT"},
	{"pages", "PFADD page:FEW user:ID", "PFADD page:FEW visitor:ID"},
	{"calendar", "SETBIT sign:ID 30 1", "BITFIELD sign:ID GET u31 0;BITCOUNT sign:ID"},
	{"transaction", "SETBIT day ID 1", "MULTI;SETBIT day ID BIT;PFADD page user:ID;EXEC"},
	{
		"login", "SETBIT sign:ID 30 1;EXPIRE sign:ID 100000;BF.INSERT known CAPACITY 1000000 ITEMS user:ID",
		"SETBIT day ID 1;SETBIT sign:ID DAY 1;PFADD page user:ID;EXPIRE sign:ID 100000;BF.EXISTS known user:ID;HINCRBY logins FEW 1",
	},
}

// BenchmarkScaling runs a session on each core, all on one keyspace, with no sockets and no
// disk. An operation is reading, running and answering a pipeline of 48 commands.
//
//	go test ./internal/dispatch -run '^$' -bench Scaling -cpu 1,2
func BenchmarkScaling(b *testing.B) {
	for _, mix := range mixes {
		var filled *dispatch.Session
		for _, log := range []string{"off", "on"} {
			b.Run(mix.name+"/journal="+log, func(b *testing.B) {
				if filled == nil {
					filled = filledBy(mix.setup)
				}
				store, wire := filled.Tx.Store(), pipelinesOf(mix.operation)
				if store.Journal = nil; log == "on" {
					store.Journal = journal.New(io.Discard)
				}
				runtime.GC()
				b.ResetTimer()
				b.RunParallel(func(pb *testing.PB) {
					c := newCaller(store, wire)
					for pb.Next() {
						if replies := c.call(); bytes.Contains(replies, []byte("\n-")) {
							b.Errorf("unexpected replies %.80q", replies)
						}
					}
				})
				b.ReportMetric(float64(b.N)*depth/b.Elapsed().Seconds()/1e6, "Mcommands/s")
			})
		}
	}
}

func expand(operation string, id int) (commands [][][]byte) {
	words := strings.NewReplacer("ID", fmt.Sprint(id), "FEW", fmt.Sprint(rand.IntN(64)), "DAY", fmt.Sprint(rand.IntN(31)), " BIT", fmt.Sprint(" ", rand.IntN(2)))
	for line := range strings.SplitSeq(words.Replace(operation), ";") {
		commands = append(commands, bytes.Fields([]byte(line)))
	}
	return commands
}

func filledBy(setup string) *dispatch.Session {
	s := sessionOn(keyspace.Options{})
	s.SetMuted(true)
	for id := range users {
		s.Run(expand(setup, id))
	}
	return s
}

func pipelinesOf(operation string) (wire [][]byte) {
	for range 20_000 {
		var pipeline []byte
		for count := 0; count < depth; {
			for _, args := range expand(operation, rand.IntN(users)) {
				pipeline, count = resp.AppendCommand(pipeline, args...), count+1
			}
		}
		wire = append(wire, pipeline)
	}
	return wire
}

// A caller is a connection whose pipelines come from memory.
type caller struct {
	*dispatch.Session
	reader *resp.Reader
	input  bytes.Reader
	wire   [][]byte
	next   int
}

func newCaller(store *keyspace.Store, wire [][]byte) *caller {
	c := &caller{Session: sessionIn(store), wire: wire, next: rand.IntN(len(wire))}
	c.reader = resp.NewReader(&c.input, func(int) error { return nil })
	c.reader.Limits.BulkLen = 1 << 20
	return c
}

func (c *caller) call() (replies []byte) {
	c.next = (c.next + 1) % len(c.wire)
	for c.input.Reset(c.wire[c.next]); c.input.Len() > 0; {
		_ = c.reader.Fill() // there is input
		for more := true; more; {
			commands, _ := c.reader.Next(dispatch.RunLength)
			c.Run(commands)
			more = len(commands) == dispatch.RunLength
		}
	}
	if log := c.Tx.Store().Journal; log != nil {
		_ = log.Flush() // io.Discard cannot fail
	}
	return c.Reply.Take()
}
