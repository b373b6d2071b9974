package harness

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"
)

// A Protocol is a version of RESP.
type Protocol int

// The protocols.
const (
	RESP2 Protocol = 2
	RESP3 Protocol = 3
)

// Protocols lists them, for tests that run in each.
var Protocols = []Protocol{RESP2, RESP3}

func (p Protocol) String() string { return "RESP" + strconv.Itoa(int(p)) }

// A Conn is a connection that hides nothing: error replies and pushes are replies like any other.
// Every read and write gives up after Patience. One goroutine may send while another receives.
type Conn struct {
	socket *net.TCPConn
	in     *bufio.Reader
}

// Dial connects to a server. It sends nothing, except HELLO 3 for RESP3.
func Dial(addr string, protocol Protocol) (*Conn, error) {
	socket, err := net.DialTimeout("tcp", addr, Patience)
	if err != nil {
		return nil, err
	}
	c := &Conn{socket: socket.(*net.TCPConn), in: bufio.NewReaderSize(socket, 64<<10)}
	if protocol == RESP3 {
		hello, err := c.Do("HELLO", "3")
		if err == nil {
			err = hello.Err()
		}
		if err != nil {
			c.Close()
			return nil, fmt.Errorf("HELLO 3: %w", err)
		}
	}
	return c, nil
}

// AppendCommand appends a command's wire form to dst.
func AppendCommand(dst []byte, args ...string) []byte {
	dst = appendHeader(dst, '*', len(args))
	for _, arg := range args {
		dst = append(append(appendHeader(dst, '$', len(arg)), arg...), "\r\n"...)
	}
	return dst
}

func appendHeader(dst []byte, kind byte, n int) []byte {
	return append(strconv.AppendInt(append(dst, kind), int64(n), 10), "\r\n"...)
}

// Write sends raw bytes.
func (c *Conn) Write(p []byte) (int, error) {
	if err := c.socket.SetWriteDeadline(time.Now().Add(Patience)); err != nil {
		return 0, err
	}
	return c.socket.Write(p)
}

// Read reads raw bytes, starting after the last reply received.
func (c *Conn) Read(p []byte) (int, error) {
	if err := c.socket.SetReadDeadline(time.Now().Add(Patience)); err != nil {
		return 0, err
	}
	return c.in.Read(p)
}

// Send writes commands together, without reading their replies.
func (c *Conn) Send(commands ...[]string) error {
	var wire []byte
	for _, args := range commands {
		wire = AppendCommand(wire, args...)
	}
	_, err := c.Write(wire)
	return err
}

// Receive reads the next reply or push. It returns io.EOF if the server closed between replies.
func (c *Conn) Receive() (Reply, error) {
	if err := c.socket.SetReadDeadline(time.Now().Add(Patience)); err != nil {
		return Reply{}, err
	}
	return ReadReply(c.in)
}

// Do sends one command and reads one reply.
func (c *Conn) Do(args ...string) (Reply, error) {
	if err := c.Send(args); err != nil {
		return Reply{}, err
	}
	return c.Receive()
}

// Pipeline sends all the commands and then reads a reply for each.
func (c *Conn) Pipeline(commands ...[]string) ([]Reply, error) {
	if err := c.Send(commands...); err != nil {
		return nil, err
	}
	replies := make([]Reply, len(commands))
	for i := range replies {
		var err error
		if replies[i], err = c.Receive(); err != nil {
			return nil, fmt.Errorf("reply %d of %d: %w", i+1, len(replies), err)
		}
	}
	return replies, nil
}

// CloseWrite ends the sending half of the connection.
func (c *Conn) CloseWrite() error { return c.socket.CloseWrite() }

// Reset ends the connection abruptly, as a crashed client's kernel does.
func (c *Conn) Reset() error { return errors.Join(c.socket.SetLinger(0), c.socket.Close()) }

// Close ends the connection.
func (c *Conn) Close() error { return c.socket.Close() }
