package migrate

import (
	"bufio"
	"bytes"
	"cmp"
	"net"
	"slices"
	"time"

	"github.com/tidwall/redcon"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/persist/rdb"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

const (
	errConnect command.Error = "IOERR error or timeout connecting to the client"
	errWrite   command.Error = "IOERR error or timeout writing to target instance"
	errRead    command.Error = "IOERR error or timeout reading to target instance"
)

// A target is the other server. The timeout is for each pause in the exchange.
type target struct {
	conn    net.Conn
	replies *bufio.Reader
	timeout time.Duration
}

func connect(address string, timeout time.Duration, greeting [][]byte) (*target, error) {
	conn, err := net.DialTimeout("tcp", address, timeout)
	if err != nil {
		return nil, errConnect
	}
	t := &target{conn, bufio.NewReader(conn), timeout}
	for _, request := range greeting {
		if err := cmp.Or(t.do(request)); err != nil {
			t.close()
			return nil, err
		}
	}
	return t, nil
}

// close does nothing to nil.
func (t *target) close() {
	if t != nil {
		_ = t.conn.Close()
	}
}

// Write goes in steps, each of which may take the timeout.
func (t *target) Write(p []byte) (int, error) {
	for piece := range slices.Chunk(p, resp.PieceSize) {
		_ = t.conn.SetDeadline(time.Now().Add(t.timeout))
		if _, err := t.conn.Write(piece); err != nil {
			return 0, errWrite
		}
	}
	return len(p), nil
}

// do sends a command whose reply is one line. After err, the connection is of no use.
func (t *target) do(request []byte) (refused, err error) {
	if _, err := t.Write(request); err != nil {
		return nil, err
	}
	return t.reply()
}

// restore is do for a command that goes on with the payload of item, which is never whole in memory.
func (t *target) restore(start [][]byte, item keyspace.Item, replace bool) (refused, err error) {
	count, end := len(start)+1, ""
	if replace {
		count, end = count+1, "$7\r\nREPLACE\r\n"
	}
	head := redcon.AppendArray(nil, count)
	for _, arg := range start {
		head = redcon.AppendBulk(head, arg)
	}
	out := bufio.NewWriter(t) // it keeps its first error for Flush
	_, _ = out.Write(head)
	if _, err := rdb.WriteBulk(out, item, rdb.WritePayload); err != nil {
		return nil, err
	}
	_, _ = out.WriteString(end)
	if err := out.Flush(); err != nil {
		return nil, err
	}
	return t.reply()
}

func (t *target) reply() (refused, err error) {
	line, err := t.replies.ReadSlice('\n')
	switch {
	case err == nil && line[0] == '-':
		return command.Errorf("ERR Target instance replied with error: %s", bytes.TrimSpace(line[1:])), nil
	case err != nil || line[0] != '+':
		return nil, errRead
	}
	return nil, nil
}
