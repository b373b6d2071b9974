package tools

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/base/notify"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/persist/rdb"
	"github.com/bitloom/bitloom/internal/types"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/test/harness"
)

// A sample is the commands that create a value under the key k, one that changes it, and
// the event that the change sends, if any.
type sample struct{ create, change, event string }

// samples has one for each type, by its label.
var samples = map[string]sample{
	"string":      {"SETBIT k 1000000 1", "SETBIT k 7 1", "setbit"},
	"hyperloglog": {"PFADD k" + numbered("u#", 2000), "PFADD k" + numbered("v#", 50), "pfadd"},
	"hash":        {"HSET k a 1 b 2\nHEXPIRE k 1000 FIELDS 1 a", "HSET k b 3", "hset"},
	"set":         {"SADD k a 1", "SADD k b", "sadd"},
	"list":        {"RPUSH k a b", "LSET k 0 c", "lset"},
	"zset":        {"ZADD k 1 a 2 b", "ZINCRBY k 1 a", "zincr"},
	"stream":      {"XADD k 1-1 a 1\nXGROUP CREATE k g 0\nXREADGROUP GROUP g ann STREAMS k >", "XADD k 2-1 a 2", "xadd"},
	"ids":         {"ID.ASSIGN k ann bob", "ID.ASSIGN k cat", ""},
	"bloom":       {"BF.MADD k ann bob", "BF.ADD k cat", ""},
	"bloomwindow": {"BF.RESERVE k 0.01 100 WINDOW 86400\nBF.MADD k ann bob", "BF.ADD k cat", ""},
	"cuckoo":      {"CF.ADD k ann", "CF.ADD k cat", ""},
	"countmin":    {"CMS.INITBYDIM k 20 3\nCMS.INCRBY k ann 2", "CMS.INCRBY k cat 1", ""},
	"topk":        {"TOPK.RESERVE k 3\nTOPK.ADD k ann", "TOPK.ADD k cat", ""},
	"tdigest":     {"TDIGEST.CREATE k\nTDIGEST.ADD k 1 5 9", "TDIGEST.ADD k 4", ""},
}

func forEachType(t *testing.T, check func(*testing.T, *value.Type, sample)) {
	t.Helper()
	for _, described := range types.All {
		t.Run(described.Label, func(t *testing.T) {
			require.Contains(t, samples, described.Label, "every type needs a sample")
			check(t, described, samples[described.Label])
		})
	}
}

// digestOf decodes the DUMP of k.
func (d desk) digestOf() uint64 {
	d.t.Helper()
	item, err := rdb.ReadPayload([]byte(d.must("DUMP", "k").Text), rdb.Options{Settings: config.Default()})
	require.NoError(d.t, err)
	return rdb.Digest(item, 0)
}

func TestEveryTypeSurvivesDumpAndASnapshotAndAnyChangeToItIsSeen(t *testing.T) {
	forEachType(t, func(t *testing.T, described *value.Type, s sample) {
		t.Helper()
		t.Parallel()
		options := harness.BitloomOptions(t, "--appendonly", "no")
		options.Dir = t.TempDir()
		start := func() *harness.Process {
			server, err := harness.Start(options)
			require.NoError(t, err)
			t.Cleanup(func() { _ = server.Stop() })
			return server
		}
		first := start()
		c := couple{deskOf(t, first), newDesk(t)}
		c.a.script(s.create)
		assert.Equal(t, described.Name, c.a.must("TYPE", "k").Text)
		assert.NotEmpty(t, c.a.must("OBJECT", "ENCODING", "k").Text)
		digest := c.a.digestOf()

		c.b.must("RESTORE", "k", "0", c.a.must("DUMP", "k").Text)
		assert.Equal(t, digest, c.b.digestOf(), "after RESTORE")
		c.finds()

		c.a.must("SAVE")
		require.NoError(t, first.Stop())
		c.a = deskOf(t, start())
		assert.Equal(t, digest, c.a.digestOf(), "after a restart")
		c.finds()

		c.b.script(s.change)
		assert.NotEqual(t, digest, c.b.digestOf(), "after a change")
		findings, _ := c.verify()
		require.NotEmpty(t, findings)
		assert.True(t, strings.HasPrefix(findings[0], "different "), findings[0])
	})
}

func TestEveryTypeSendsItsEventsInItsOwnClass(t *testing.T) {
	server := harness.Bitloom(t)
	forEachType(t, func(t *testing.T, described *value.Type, s sample) {
		t.Helper()
		d, own := deskOf(t, server), string(described.Events)
		eventsWith := func(classes string) (events []string) {
			d.script("FLUSHALL\n" + s.create + "\nCONFIG SET notify-keyspace-events K" + classes)
			listener := deskOf(t, server)
			listener.must("SUBSCRIBE", "__keyspace@0__:k")
			d.script(s.change + "\nPUBLISH __keyspace@0__:k end")
			for {
				message, err := listener.Conn.Receive()
				require.NoError(t, err)
				event := message.Texts()[2]
				if event == "end" {
					return events
				}
				events = append(events, event)
			}
		}
		assert.ElementsMatch(t, strings.Fields(s.event), eventsWith(own))
		assert.Empty(t, eventsWith(strings.ReplaceAll(notify.ClassesOfA, own, "")))
	})
}
