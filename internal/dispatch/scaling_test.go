package dispatch_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/bitmaps"
	"github.com/bitloom/bitloom/internal/commands/strs"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/store/journal"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// BenchmarkScaling runs a session on each core, all on one keyspace, with no
// sockets and no disk. An operation is a pipeline of 64 SETBITs.
//
//	go test ./internal/command -run '^$' -bench Scaling -cpu 1,2
func BenchmarkScaling(b *testing.B) {
	for _, spread := range []struct {
		name       string
		keys, bits int
	}{{"spread", 1_000_000, 31}, {"hot", 1, 100_000_000}} {
		b.Run("keys="+spread.name+"/journal=off", func(b *testing.B) {
			setBitsInParallel(b, spread.keys, spread.bits, nil)
		})
		b.Run("keys="+spread.name+"/journal=on", func(b *testing.B) {
			setBitsInParallel(b, spread.keys, spread.bits, journal.New(io.Discard))
		})
	}
}

func setBitsInParallel(b *testing.B, keys, bits int, log *journal.Journal) {
	b.Helper()
	const depth = 64
	table, settings := command.NewTable(strs.Family, bitmaps.Family), config.NewLive(config.Default())
	store := keyspace.New(keyspace.Options{Databases: 1, Budget: memory.NewBudget(1 << 30)})
	fillEvenly(dispatch.NewSession(table, store, settings), keys, bits)
	store.Journal = log
	runtime.GC()

	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		s, random := dispatch.NewSession(table, store, settings), rand.New(rand.NewPCG(rand.Uint64(), 0))
		defer s.Close()
		pipeline := make([][][]byte, depth)
		for i := range pipeline {
			pipeline[i] = bytes.Fields([]byte("SETBIT key offset bit"))
		}
		for pb.Next() {
			for _, args := range pipeline {
				args[1] = appendNumber(args[1][:0], "key:", random.IntN(keys))
				args[2] = appendNumber(args[2][:0], "", random.IntN(bits))
				args[3] = appendNumber(args[3][:0], "", random.IntN(2)) // so that half of them always change a bit
			}
			for run := range slices.Chunk(pipeline, dispatch.RunLength) {
				s.Run(run)
			}
			if log != nil {
				_ = log.Flush() // io.Discard cannot fail
			}
			if replies := s.Reply.Take(); len(replies) != depth*len(":0\r\n") {
				b.Errorf("unexpected replies %.80q", replies)
				return
			}
		}
	})
	b.ReportMetric(float64(b.N)*depth/b.Elapsed().Seconds()/1e6, "Mcommands/s")
}

// fillEvenly gives every key a string with half of its bits set.
func fillEvenly(s *dispatch.Session, keys, bits int) {
	defer s.Close()
	s.SetMuted(true)
	value := bytes.Repeat([]byte{0x55}, (bits+7)/8)
	for key := range keys {
		s.Run([][][]byte{{[]byte("SET"), appendNumber(nil, "key:", key), value}})
	}
}

func appendNumber(dst []byte, prefix string, n int) []byte {
	return strconv.AppendInt(append(dst, prefix...), int64(n), 10)
}
