package migrate

import (
	"bufio"
	"bytes"
	"cmp"
	"net"
	"slices"
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/resp"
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

func connect(o options) (*target, error) {
	conn, err := net.DialTimeout("tcp", o.address, o.timeout)
	if err != nil {
		return nil, errConnect
	}
	t := &target{conn, bufio.NewReader(conn), o.timeout}
	for _, args := range o.greeting {
		if err := cmp.Or(t.do(args)); err != nil {
			_ = conn.Close()
			return nil, err
		}
	}
	return t, nil
}

// do sends a command whose reply is one line. After err, the connection is of no use.
func (t *target) do(args [][]byte) (refused, err error) {
	for piece := range slices.Chunk(resp.AppendCommand(nil, args...), resp.PieceSize) {
		_ = t.conn.SetDeadline(time.Now().Add(t.timeout))
		if _, err := t.conn.Write(piece); err != nil {
			return nil, errWrite
		}
	}
	line, err := t.replies.ReadSlice('\n')
	switch {
	case err == nil && line[0] == '-':
		return command.Errorf("ERR Target instance replied with error: %s", bytes.TrimSpace(line[1:])), nil
	case err != nil || line[0] != '+':
		return nil, errRead
	}
	return nil, nil
}
