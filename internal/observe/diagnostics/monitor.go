package diagnostics

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/messages/pubsub"
	"github.com/bitloom/bitloom/internal/net/resp"
)

// Monitors are the connections that see every command. The zero value has none.
type Monitors struct {
	any   atomic.Bool
	mu    sync.Mutex
	conns []pubsub.Conn
}

// Any reports whether Feed would reach anyone.
func (m *Monitors) Any() bool { return m.any.Load() }

// Set makes conn a monitor, or stops it being one.
func (m *Monitors) Set(conn pubsub.Conn, monitors bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.conns = slices.DeleteFunc(m.conns, func(other pubsub.Conn) bool { return other == conn })
	if monitors {
		m.conns = append(m.conns, conn)
	}
	m.any.Store(len(m.conns) > 0)
}

// Feed shows a command from the given address, unless it is an operator's. A script
// comes here twice, and is shown as it starts.
func (m *Monitors) Feed(c *command.Call, address string) {
	scripted := c.Command.Flags&command.Scripted != 0
	if !m.Any() || c.Command.Flags&command.Admin != 0 || scripted && !c.Session.InScript {
		return
	}
	if !scripted && c.Session.InScript {
		address = "lua"
	}
	now := time.Now()
	line := fmt.Appendf(nil, "+%d.%06d [%d %s]", now.Unix(), now.Nanosecond()/1000, c.Tx.DB, address)
	for _, arg := range redact(c.Command, c.Args.All()) {
		line = resp.AppendQuoted(append(line, ' '), arg)
	}
	line = append(line, "\r\n"...)
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, conn := range m.conns {
		conn.Push(line)
	}
}
