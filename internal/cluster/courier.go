package cluster

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/redcon"

	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/persist/rdb"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/str"
)

const (
	// A courier reads its replies once it has sent so many commands or bytes without doing so.
	maxUnanswered, maxUnansweredBytes = 4096, 16 << 20
	// maxBuffered is the longest payload that is encoded once, in memory. A longer one is measured and then streamed.
	maxBuffered = 1 << 20
)

var errTooLong = errors.New("the payload is too long to buffer")

// A courier is a source's connection to the target of a move. It pipelines its commands.
type courier struct {
	target string
	conn   net.Conn
	in     *bufio.Reader
	out    *bufio.Writer // it keeps its first error
	// timeout is for each pause in the exchange.
	timeout   time.Duration
	sendsAges bool
	// targetVersion is that of the target's map when it took on the move.
	targetVersion atomic.Int64
	aborted       atomic.Pointer[error]

	sent, answeredTo int // bytes
	unanswered       int // commands
	payload          shortBuffer
}

type shortBuffer []byte

func (b *shortBuffer) Write(p []byte) (int, error) {
	if len(*b)+len(p) > maxBuffered {
		return 0, errTooLong
	}
	*b = append(*b, p...)
	return len(p), nil
}

// openImport sends the first command of a move, and returns the target's term. Tools move thousands
// of slots one by one, so it tries the connection of the last move first.
func (n *Node) openImport(target string, request ...string) (c *courier, term string, err error) {
	if c = n.moves.courier; c != nil && c.target == target {
		if term, err = c.begin(n.transferTimeout(), request); err == nil {
			return c, term, nil
		}
	}
	n.dismissCourier()
	ctx, cancel := context.WithTimeout(n.moves.stopped, n.patience())
	defer cancel()
	conn, err := n.Dial(ctx, target)
	if err != nil {
		return nil, "", err
	}
	c = &courier{target: target, conn: conn, in: bufio.NewReader(conn)}
	c.out, n.moves.courier = bufio.NewWriterSize(c, resp.PieceSize), c
	term, err = c.begin(n.transferTimeout(), request)
	return c, term, err
}

func (n *Node) transferTimeout() time.Duration {
	return time.Duration(n.Settings.Get().ReplTimeout) * time.Second
}

// dismissCourier is also how a target learns that a move has failed.
func (n *Node) dismissCourier() {
	if c := n.moves.courier; c != nil {
		n.moves.courier = nil
		_ = c.conn.Close()
	}
}

func (c *courier) begin(timeout time.Duration, request []string) (term string, err error) {
	c.timeout, c.sent, c.answeredTo = min(timeout, 2*importPatience), 0, 0
	answer, err := c.call(request...)
	if err != nil {
		return "", err
	}
	term, versionText, _ := strings.Cut(answer, " ")
	version, err := strconv.ParseInt(versionText, 10, 64)
	c.timeout = timeout
	c.targetVersion.Store(version)
	return term, err
}

// abort makes the present or next exchange fail. Any goroutine may call it.
func (c *courier) abort(cause error) {
	c.aborted.Store(&cause)
	_ = c.conn.Close()
}

func (c *courier) explain(err error) error {
	if cause := c.aborted.Load(); cause != nil {
		return *cause
	}
	return fmt.Errorf("lost the target: %w", err)
}

func (c *courier) Write(p []byte) (int, error) {
	for piece := range slices.Chunk(p, resp.PieceSize) {
		_ = c.conn.SetWriteDeadline(time.Now().Add(c.timeout))
		if _, err := c.conn.Write(piece); err != nil {
			return 0, c.whyUnwritable()
		}
	}
	c.sent += len(p)
	return len(p), nil
}

// whyUnwritable reads on, because a target that has no room for a request says so before it hangs up.
func (c *courier) whyUnwritable() (err error) {
	for c.timeout = briefWait; err == nil; {
		_, err = c.reply()
	}
	return err
}

// send makes the target's key like the source's.
func (c *courier) send(key keyspace.Copied) (err error) {
	if key.Found {
		err = c.restore(key)
	} else {
		_, err = c.out.Write(resp.AppendCommand(c.out.AvailableBuffer(), []byte("DEL"), key.Name))
	}
	if err != nil {
		return fmt.Errorf("at the key %.100q: %w", key.Name, err)
	}
	if c.unanswered++; c.unanswered >= maxUnanswered || c.sent-c.answeredTo >= maxUnansweredBytes {
		return c.drain()
	}
	return nil
}

func (c *courier) restore(key keyspace.Copied) error {
	head := append(c.out.AvailableBuffer(), "*6\r\n$7\r\nRESTORE\r\n"...)
	// A bitmap keeps its age, so that the target knows which to move to disk first.
	bits, aged := key.Item.Object.(str.String)
	if aged = aged && c.sendsAges && bits.WriteTime() > 0; aged {
		head[1] = '8'
	}
	var digits [20]byte
	_, _ = c.out.Write(redcon.AppendBulk(redcon.AppendBulk(head, key.Name), strconv.AppendInt(digits[:0], key.Item.Expiry, 10)))
	c.payload = c.payload[:0]
	err := rdb.WriteCompactPayload(&c.payload, key.Item)
	if errors.Is(err, errTooLong) {
		_, err = rdb.WriteBulk(c.out, key.Item, rdb.WriteCompactPayload)
	} else if err == nil {
		_, _ = c.out.Write(redcon.AppendBulk(c.out.AvailableBuffer(), c.payload))
	}
	if err == nil && aged {
		idle := max(time.Now().UnixMilli()-bits.WriteTime(), 0) / 1000
		_, err = c.out.Write(redcon.AppendBulkInt(redcon.AppendBulkString(c.out.AvailableBuffer(), "IDLETIME"), idle))
	}
	if err == nil {
		_, err = c.out.WriteString("$7\r\nREPLACE\r\n$6\r\nABSTTL\r\n")
	}
	return err
}

// seal returns once the target's log and replicas have all that was sent.
func (c *courier) seal() error {
	_, err := c.call("CLUSTER", "SEAL", strconv.FormatInt(c.timeout.Milliseconds()*3/4, 10))
	return err
}

// call sends a command, and returns its status if it and all before it have succeeded.
func (c *courier) call(words ...string) (string, error) {
	request := redcon.AppendArray(c.out.AvailableBuffer(), len(words))
	for _, word := range words {
		request = redcon.AppendBulkString(request, word)
	}
	_, _ = c.out.Write(request)
	if err := c.drain(); err != nil {
		return "", err
	}
	status, err := c.reply()
	return string(status), err
}

// drain reads the replies to the keys that have been sent.
func (c *courier) drain() error {
	err := c.out.Flush()
	for c.answeredTo = c.sent; c.unanswered > 0 && err == nil; c.unanswered-- {
		_, err = c.reply()
	}
	return err
}

// reply reads one that is a single line, as all are.
func (c *courier) reply() ([]byte, error) {
	if c.in.Buffered() == 0 {
		_ = c.conn.SetReadDeadline(time.Now().Add(c.timeout))
	}
	line, err := c.in.ReadSlice('\n')
	if err != nil {
		return nil, c.explain(err)
	}
	text := bytes.TrimSpace(line[1:])
	if line[0] != '+' && line[0] != ':' {
		return nil, fmt.Errorf("the target answered: %s", bytes.TrimPrefix(text, []byte("ERR ")))
	}
	return text, nil
}
