package harness

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"
)

// pageLen elements are read at a time, so that a server that is full can answer.
const pageLen = 500

// Contents describes every library and every key of every database, whatever the kind of server and however it
// holds the values. It leaves the client in database 0.
func (c *Client) Contents() map[string]string {
	c.tb.Helper()
	contents := map[string]string{}
	for db := 15; db >= 0; db-- {
		if c.Do("SELECT", strconv.Itoa(db)).Err() != nil && db > 0 { // a cluster has only the first
			continue
		}
		for _, key := range c.Do("KEYS", "*").Texts() {
			kind := c.Do("TYPE", key).Text
			value := strings.Join(c.valueOf(key, kind), "\n")
			contents[fmt.Sprintf("%d %q", db, key)] = fmt.Sprintf("%s until %s: %+.60q %.8x",
				kind, c.Do("PEXPIRETIME", key).Text, value, sha256.Sum256([]byte(value)))
		}
	}
	for _, library := range c.Do("FUNCTION", "LIST", "WITHCODE").Elems {
		fields := library.Texts()
		contents["library "+fields[1]] = fields[len(fields)-1]
	}
	return contents
}

func (c *Client) valueOf(key, kind string) (parts []string) {
	c.tb.Helper()
	switch kind {
	case "none": // it has expired since it was listed, which the caller sees as a difference
		return nil
	case "string":
		return c.stringOf(key)
	case "CMSk-TYPE":
		return c.countMinOf(key)
	case "TopK-TYPE":
		return c.topKOf(key)
	case "TDIS-TYPE":
		return c.tdigestOf(key)
	case "BLid-dict":
		return c.dictOf(key)
	case "BLbloom-w":
		return []string{c.must("DUMP", key).Text}
	case "list":
		return c.ranges("LRANGE", key)
	case "zset":
		return c.zsetOf(key)
	case "stream":
		return c.streamOf(key)
	case "set":
		return c.scanned("SSCAN", key)
	case "hash":
		fields := c.scanned("HSCAN", key, "NOVALUES")
		for page := range slices.Chunk(fields, pageLen) {
			parts = append(append(append(parts, page...), c.Do(append([]string{"HMGET", key}, page...)...).Texts()...),
				c.Do(append([]string{"HPEXPIRETIME", key, "FIELDS", strconv.Itoa(len(page))}, page...)...).Texts()...)
		}
		return parts
	}
	scan := map[string]string{"MBbloom--": "BF.SCANDUMP", "MBbloomCF": "CF.SCANDUMP"}[kind]
	for cursor := "0"; ; {
		chunk := c.Do(scan, key, cursor).Texts()
		if len(chunk) == 0 {
			c.tb.Fatalf("cannot read %q, which is a %s", key, kind)
		}
		if cursor, parts = chunk[0], append(parts, chunk[1]); cursor == "0" {
			return parts
		}
	}
}

// stringOf passes over long runs of zeros.
func (c *Client) stringOf(key string) []string {
	const window = 64 << 10
	parts := []string{c.Do("STRLEN", key).Text}
	for from := 0; ; from += window {
		bit, _ := strconv.Atoi(c.Do("BITPOS", key, "1", strconv.Itoa(from)).Text)
		if bit < 8*from { // there is none
			return parts
		}
		from = bit / 8
		parts = append(parts, strconv.Itoa(from), c.Do("GETRANGE", key, strconv.Itoa(from), strconv.Itoa(from+window-1)).Text)
	}
}

// ranges reads a list or a sorted set by its ranks.
func (c *Client) ranges(command, key string) (all []string) {
	for {
		page := c.must(command, key, strconv.Itoa(len(all)), strconv.Itoa(len(all)+pageLen-1)).Texts()
		if all = append(all, page...); len(page) < pageLen {
			return all
		}
	}
}

// scanned returns the members or fields of a key, in order.
func (c *Client) scanned(command, key string, options ...string) (all []string) {
	for cursor := "0"; ; {
		reply := c.must(append([]string{command, key, cursor, "COUNT", strconv.Itoa(pageLen)}, options...)...)
		if cursor, all = reply.Elems[0].Text, append(all, reply.Elems[1].Texts()...); cursor == "0" {
			slices.Sort(all)
			return slices.Compact(all)
		}
	}
}

func (c *Client) must(args ...string) Reply {
	c.tb.Helper()
	reply := c.Do(args...)
	require.NoError(c.tb, reply.Err())
	return reply
}
