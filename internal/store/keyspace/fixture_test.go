package keyspace

import (
	"bytes"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/redcon"

	"github.com/bitloom/bitloom/internal/base/notify"
	"github.com/bitloom/bitloom/internal/store/journal"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/types/str"
)

const (
	epoch = 1_800_000_000_000 // where the clock starts
	hour  = 3_600_000
	roomy = 1 << 32
)

// A fixture is a store with a clock that moves only when told to, and one Tx.
type fixture struct {
	*Store
	tx  *Locker
	now atomic.Int64
	log bytes.Buffer
}

func newFixture(machine int64, shards int) *fixture {
	f := new(fixture)
	f.now.Store(epoch)
	f.Store = New(Options{
		Databases: 2, Shards: shards, Budget: memory.NewBudget(machine), Journal: journal.New(&f.log),
		Clock: func() time.Time { return time.UnixMilli(f.now.Load()) },
	})
	f.tx = f.NewLocker()
	return f
}

func runOn(tx *Locker, name string, command func(Key)) {
	key := tx.store.Key([]byte(name))
	tx.withShard(key.shard(), func() {
		tx.Begin(false, nil, nil)
		command(key)
		tx.End([][]byte{[]byte("WRITE"), key.Name})
	})
}

// run runs a command on one key.
func (f *fixture) run(name string, command func(Key)) { runOn(f.tx, name, command) }

// runAll runs a command with every shard.
func (f *fixture) runAll(command func()) {
	f.tx.Lock(f.AllShards())
	defer f.tx.Unlock()
	f.run("", func(Key) { command() })
}

func setOn(tx *Locker, name, content string, expiry int64) {
	runOn(tx, name, func(key Key) {
		tx.PutString(key, []byte(content), expiry)
		tx.Changed(key, str.Type.Event("set"))
	})
}

func (f *fixture) set(name, content string, expiry int64) { setOn(f.tx, name, content, expiry) }

func (f *fixture) get(name string) (content string) {
	f.run(name, func(key Key) {
		s, _ := f.tx.Bitmap(key)
		content = string(s.AppendRange(nil, 0, s.Len()))
	})
	return content
}

func (f *fixture) exists(name string) (found bool) {
	f.run(name, func(key Key) { found = f.tx.Exists(key) })
	return found
}

func (f *fixture) setBit(name string, offset uint32, on bool) {
	f.run(name, func(key Key) {
		s, _, _ := f.tx.EditBitmap(key, int(offset/8)+1)
		s.Set(offset, on)
		f.tx.Changed(key, str.Type.Event("setbit"))
	})
}

func (f *fixture) count() (keys int) {
	f.runAll(func() { keys = int(f.tx.Databases().Count(f.tx.DB).Keys) })
	return keys
}

func (f *fixture) stats() (stats Stats) {
	f.runAll(func() { stats = f.tx.Databases().Stats() })
	return stats
}

func (f *fixture) sweep() {
	sweeper := f.NewLocker()
	sweeper.Mode = f.tx.Mode
	for shard := 0; shard < f.Shards; {
		if !sweeper.Sweep(shard) {
			shard++
		}
	}
}

// journalled returns and forgets the journal's commands.
func (f *fixture) journalled(t *testing.T) (commands []string) {
	t.Helper()
	require.NoError(t, f.Journal.Flush())
	for reader := redcon.NewReader(&f.log); ; {
		c, err := reader.ReadCommand()
		if err != nil {
			return commands
		}
		commands = append(commands, string(bytes.Join(c.Args, []byte(" "))))
	}
}

// events is an Observer that lists the events of keys.
type events []string

func (*events) Changed(*Tx, []byte) {}
func (*events) Flushed(*Tx)         {}

func (e *events) Notify(tx *Tx, name []byte, event notify.Event) {
	*e = append(*e, strings.Join([]string{strconv.Itoa(tx.DB), event.Name, string(name)}, " "))
}

func (f *fixture) observe() *events {
	heard := new(events)
	f.Observe(heard)
	return heard
}

func numbered(prefix string, n int) string { return prefix + strconv.Itoa(n) }
