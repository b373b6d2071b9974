package connections

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func invalidation(keys string) string { return ">[invalidate [" + keys + "]]" }

func TestEveryFamilysWritesInvalidateAKeyOncePerRead(t *testing.T) {
	connect := start(t)
	cache, writer := connect("HELLO 3", "CLIENT TRACKING ON"), connect()
	for read, write := range map[string]string{
		"GET k": "SET k v", "BITCOUNT k": "SETBIT k 9 1", "GETBIT k 1": "BITOP NOT k source", "PFCOUNT k": "PFADD k a",
		"BF.EXISTS k a": "BF.ADD k a", "CF.EXISTS k a": "CF.ADD k a", "HGET k f": "HSET k f v", "SCARD k": "SADD k m",
		"MGET other k": "COPY source k",
	} {
		writer.expect("SET source v", "OK")
		require.NoError(t, cache.do(read).Err())
		require.NoError(t, writer.do(write).Err())
		cache.hearsOnly(invalidation("k"))
		writer.expect("DEL k", "1")
		cache.hearsOnly()
	}
	writer.expect("FLUSHDB; SWAPDB 0 1", "OK", "OK")
	cache.hearsOnly(">[invalidate nil]", ">[invalidate nil]")
}

func TestEachTrackingModeHearsOfItsOwnKeys(t *testing.T) {
	connect := start(t)
	writer := connect()
	for _, mode := range []struct{ options, reads, keys string }{
		{"ON", "GET a; DEL b; MULTI; GET c; EXEC", "a,c"},
		{"ON", "GET a; CLIENT TRACKING OFF", ""},
		{"ON", "GET a; RESET; HELLO 3", ""},
		{"ON OPTIN", "GET a; CLIENT CACHING YES; GET b; GET c", "b"},
		{"ON OPTIN", "CLIENT CACHING YES; MULTI; GET a; GET b; EXEC; GET c", "a,b"},
		{"ON OPTOUT", "GET a; CLIENT CACHING NO; GET b; GET c", "a,c"},
		{"ON BCAST", "PING", "a b bb c"},
		{"ON BCAST PREFIX b", "GET a", "b bb"},
		{"OFF", "MULTI; CLIENT TRACKING ON; GET a; EXEC", "a"},
	} {
		writer.do("DEL a b bb c")
		cache := connect(append([]string{"HELLO 3", "CLIENT TRACKING " + mode.options}, strings.Split(mode.reads, ";")...)...)
		writer.expect("MSET a 1 b 1 bb 1 c 1", "OK")
		for _, keys := range strings.FieldsFunc(mode.keys, func(r rune) bool { return r == ',' }) {
			cache.hears(invalidation(keys))
		}
		cache.hearsOnly()
	}
}

func TestAClientHearsOfItsOwnWritesUnlessNoLoop(t *testing.T) {
	connect := start(t)
	for _, mode := range []string{"", " BCAST"} {
		cache := connect("HELLO 3", "CLIENT TRACKING ON"+mode)
		for range 200 {
			cache.do("GET k")
			cache.expect("SET k v", "OK")
			require.Positive(t, cache.in.Buffered(), "a cache could answer from its old value between the reply and the push")
			cache.hears(invalidation("k"))
		}
		cache.expect("CLIENT TRACKING ON NOLOOP"+mode+"; GET k; SET k w", "OK", "v", "OK")
		cache.hearsOnly()
	}
}

func TestInvalidationsFollowARedirectUntilItBreaks(t *testing.T) {
	connect := start(t)
	inBothProtocols(t, func(_ *testing.T, hello, push string) {
		target, writer := connect(hello), connect("SET k v")
		id := target.id()
		target.do("SUBSCRIBE __redis__:invalidate")
		cache := connect("HELLO 3", "CLIENT TRACKING ON REDIRECT "+id, "GET k")
		writer.expect("SET k v", "OK")
		if push == "" {
			target.hearsOnly("[message __redis__:invalidate [k]]")
		} else {
			target.hearsOnly(invalidation("k"))
		}
		cache.expect("CLIENT GETREDIR; GET k", id, "v")

		writer.expect("CLIENT KILL ID "+id+"; SET k v", "1", "OK")
		cache.hears(">[tracking-redir-broken " + id + "]")
		cache.expect("CLIENT TRACKINGINFO", "%[flags ~[on broken_redirect] redirect "+id+" prefixes []]")
	})
}

func TestTheTrackingTableInvalidatesWhatItCannotKeep(t *testing.T) {
	connect := start(t, "--tracking-table-max-keys", "2")
	cache, admin := connect("HELLO 3", "CLIENT TRACKING ON"), connect()
	cache.expect("EXISTS a b c", "0", ">[invalidate…")
	assert.Subset(t, admin.info(), map[string]string{"tracking_clients": "1", "tracking_total_keys": "2", "tracking_total_items": "2"})
	admin.expect("CONFIG SET tracking-table-max-keys 1", "OK")
	cache.hearsOnly(">[invalidate…")
}

// A write that has been acknowledged must reach the cache ahead of the reply to any later command.
func TestACacheNeverStaysStale(t *testing.T) {
	for _, mode := range []string{"ON", "ON OPTIN", "ON BCAST"} {
		server := harness.Bitloom(t, "--tracking-table-max-keys", "3")
		var acknowledged [4]atomic.Int64
		var stop atomic.Bool
		var writers sync.WaitGroup
		halt := func() { stop.Store(true); writers.Wait() }
		t.Cleanup(halt)
		for i := range acknowledged {
			conn := server.Connect(t, harness.RESP2).Conn
			writers.Go(func() {
				for n := int64(1); !stop.Load(); n++ {
					if _, err := conn.Do("INCR", strconv.Itoa(i)); assert.NoError(t, err) {
						acknowledged[i].Store(n)
					} else {
						return
					}
				}
			})
		}

		cache := cache{connector(t, server.Addr)("HELLO 3", "CLIENT TRACKING "+mode), map[string]string{}}
		for round := range 1000 {
			i := round % len(acknowledged)
			key := strconv.Itoa(i)
			cache.send(fmt.Sprintf("CLIENT CACHING YES; GET %s; PING", key)) // outside OPTIN, the first is an error
			cache.nextReply()
			cache.values[key] = "0" + cache.nextReply().Text
			cache.nextReply()

			least := acknowledged[i].Load()
			cache.send("PING")
			cache.nextReply()
			if value, cached := cache.values[key]; cached {
				require.GreaterOrEqual(t, number(t, value), int(least), mode)
			}
		}
		halt()
	}
}

type cache struct {
	*client
	values map[string]string
}

func (c cache) nextReply() harness.Reply {
	for {
		reply := c.receive()
		if reply.Kind() != '>' {
			return reply
		}
		for _, key := range reply.Elems[1].Texts() {
			delete(c.values, key)
		}
	}
}

func TestAWaitersReplyComesBeforeTheInvalidationThatItCauses(t *testing.T) {
	connect := start(t)
	waiter, pusher := connect(), connect()
	waiter.do("HELLO 3")
	waiter.expect("CLIENT TRACKING ON", "OK")
	for round := range 200 {
		waiter.expect("LLEN done", strconv.Itoa(round))
		waiter.send("BLMOVE todo done LEFT LEFT 0")
		pusher.do("RPUSH todo job")
		waiter.hears("job", invalidation("done"))
	}
}
