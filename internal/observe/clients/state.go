package clients

import (
	"net"
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/dispatch"
)

// Overhead is a connection's stack and state, which count together with its input.
const Overhead = 12 << 10

// A Peer says whether a connection is one end of a replication link.
type Peer uint8

// What is at the other end.
const (
	NoPeer Peer = iota
	Replica
	Primary
)

// State is what a connection's commands change. It publishes a copy after each batch of them,
// so that running them takes no lock.
type State struct {
	Name, LibName, LibVersion string
	Monitor, NoEvict, Waiting bool
	Peer                      Peer
	BytesIn                   int64

	DB                         int
	NoTouch, Broadcast         bool
	Redirect                   int64
	Channels, Patterns, Shards int
	Transaction                dispatch.TransactionInfo
	Unread, InputSize          int
	Last                       *command.Command
	Commands                   int64
	Active                     int64 // Unix seconds
}

// An Identity is what is fixed when a connection opens.
type Identity struct {
	ID                    int64
	Address, LocalAddress string
	Unix                  bool
	Opened                time.Time
}

// Identify returns the identity of a new connection.
func Identify(id int64, conn net.Conn) Identity {
	local := conn.LocalAddr().String()
	if _, unix := conn.LocalAddr().(*net.UnixAddr); unix {
		return Identity{id, local + ":0", local + ":0", true, time.Now()}
	}
	return Identity{id, conn.RemoteAddr().String(), local, false, time.Now()}
}

// Age returns the whole seconds since the connection opened.
func (i Identity) Age() int64 { return int64(time.Since(i.Opened).Seconds()) }

// Info describes a connection at one moment.
type Info struct {
	Identity
	State
	FD                         int
	User                       string
	Idle                       time.Duration
	RESP3, Subscribed, Blocked bool

	// These are of its replies.
	Pieces, Backlog int
	Draining        bool
	BytesOut        int64
}
