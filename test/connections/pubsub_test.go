package connections

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestChannelsPatternsAndShardChannelsAreSeparateSpaces(t *testing.T) {
	connect := start(t)
	inBothProtocols(t, func(_ *testing.T, hello, p string) {
		listener, speaker := connect(hello), connect()
		listener.expect("SUBSCRIBE news news sport; PSUBSCRIBE n*; SSUBSCRIBE news",
			p+"[subscribe news 1]", p+"[subscribe news 1]", p+"[subscribe sport 2]", p+"[psubscribe n* 3]", p+"[ssubscribe news 1]")
		speaker.expect("PUBLISH news a; SPUBLISH news b; PUBLISH nuts c; SPUBLISH nuts d; PUBLISH other e", "2", "1", "1", "0", "0")
		listener.hearsOnly(p+"[message news a]", p+"[pmessage n* news a]", p+"[smessage news b]", p+"[pmessage n* nuts c]")
		speaker.expect("PUBSUB CHANNELS s*; PUBSUB SHARDCHANNELS; PUBSUB NUMSUB news n*; PUBSUB SHARDNUMSUB sport; PUBSUB NUMPAT",
			"[sport]", "[news]", "[news 1 n* 0]", "[sport 0]", "1")

		listener.expect("UNSUBSCRIBE; UNSUBSCRIBE; PUNSUBSCRIBE x n*; SUNSUBSCRIBE; GET k",
			p+"[unsubscribe news 2]", p+"[unsubscribe sport 1]", p+"[unsubscribe nil 1]",
			p+"[punsubscribe x 1]", p+"[punsubscribe n* 0]", p+"[sunsubscribe news 0]", "nil")
		speaker.expect("PUBLISH news a; SPUBLISH news b; PUBSUB CHANNELS", "0", "0", "[]")
	})
}

func TestOnlyRESP3MixesCommandsWithSubscriptions(t *testing.T) {
	connect := start(t)
	connect("SUBSCRIBE a").expect("GET k; PING; RESET; GET k", "-ERR Can't execute 'get'…", "[pong ]", "RESET", "nil")

	c := connect("HELLO 3", "SUBSCRIBE b")
	c.expect("GET k; PING; MULTI; PUBLISH b hi; PING; EXEC", "nil", "PONG", "OK", "QUEUED", "QUEUED", "[1 PONG]", ">[message b hi]")
	c.expect("PUBLISH b last; UNSUBSCRIBE", "1", ">[message b last]", ">[unsubscribe b 0]")
	c.expect("CLIENT REPLY OFF; SUBSCRIBE b; PUBLISH b muted", ">[subscribe b 1]", ">[message b muted]")
}

func TestSubscribersHearConcurrentPublishersInOneOrder(t *testing.T) {
	const speakers, each = 3, 1000
	connect := start(t)
	first, second := connect("SUBSCRIBE c"), connect("HELLO 3", "PSUBSCRIBE c")
	var all []*client
	for range speakers {
		all = append(all, connect())
	}
	for n := range each {
		for i, speaker := range all {
			speaker.send(fmt.Sprintf("PUBLISH c %d:%d", i, n))
		}
	}
	next := map[string]int{}
	for range speakers * each {
		message := first.receive().Elems[2].Text
		require.Equal(t, message, second.receive().Elems[3].Text)
		speaker, n, _ := strings.Cut(message, ":")
		require.Equal(t, strconv.Itoa(next[speaker]), n)
		next[speaker]++
	}
}

func TestMessagesComeOnlyBetweenTheTwoConfirmations(t *testing.T) {
	connect := start(t)
	listener, speaker := connect(), connect("PING")
	for range 200 {
		listener.expect("SUBSCRIBE c", "[subscribe c 1]")
		speaker.send(strings.Repeat("PUBLISH c m;", 100))
		listener.hears("[message c m]")
		reply := show(listener.do("UNSUBSCRIBE; GET k"))
		for reply == "[message c m]" {
			reply = show(listener.receive())
		}
		require.Equal(t, "[unsubscribe c 0]", reply)
		listener.hears("nil")
	}
}

func TestKeyspaceEventsFollowTheirClasses(t *testing.T) {
	connect := start(t)
	listener, c := connect("PSUBSCRIBE __key*"), connect("SELECT 3")
	for letters, want := range map[string][]string{
		"":    nil,
		"A":   nil,
		"K$":  {"space@3__:k set", "space@3__:k setbit"},
		"Eg":  {"event@3__:del h", "event@3__:del s", "event@3__:del k"},
		"KEh": {"space@3__:h hset", "event@3__:hset h"},
		"Ksm": {"space@3__:k keymiss", "space@3__:s sadd"},
		"Kn":  {"space@3__:k new", "space@3__:h new", "space@3__:s new"},
		"KA": {"space@3__:k set", "space@3__:k setbit", "space@3__:h hset", "space@3__:s sadd",
			"space@3__:h del", "space@3__:s del", "space@3__:k del"},
	} {
		c.expect("CONFIG SET notify-keyspace-events '"+letters+"'; GET k; SET k v; SETBIT k 99 1; HSET h f v; SADD s m; DEL h s k",
			"OK", "nil", "OK", "0", "1", "1", "3")
		for _, event := range want {
			listener.hears("[pmessage __key* __key" + event + "]")
		}
		listener.hearsOnly()
	}
}

func TestExpiryAndEvictionAreAnnouncedAndInvalidate(t *testing.T) {
	connect := start(t, "--notify-keyspace-events", "Kxe", "--maxmemory-policy", "allkeys-lru")
	listener, cache, c := connect("SUBSCRIBE __keyspace@0__:k"), connect("HELLO 3", "CLIENT TRACKING ON"), connect()
	cache.expect("MULTI; SET k v PX 20; GET k; EXEC", "OK", "QUEUED", "QUEUED", "[OK v]", ">[invalidate [k]]")
	listener.hears("[message __keyspace@0__:k expired]")

	cache.expect("SET k v; GET k", "OK", "v")
	c.expect("CONFIG SET maxmemory 1", "OK")
	cache.hears(">[invalidate [k]]")
	listener.hears("[message __keyspace@0__:k evicted]")
}
