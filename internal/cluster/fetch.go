package cluster

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/bitloom/bitloom/internal/base/sched"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/resp"
)

// Holder returns the id of the node to ask about a slot. It is empty if this node serves the slot, or none does.
func (n *Node) Holder(slot int, readsReplicas bool) string {
	v := n.View()
	_, owner := v.Owner(slot)
	if owner == nil || v.unconfirmed || owner == v.Shard && (v.Leads || readsReplicas && n.hasCopy(v)) {
		return ""
	}
	return owner.Primary
}

// Fetch sends a member a read whose reply is a string, and gives reserve the length before it reads that.
// It waits for as long as the member answers other connections. Unlike Peer, it hangs up when
// ctx ends, which stops the member's work too.
func (n *Node) Fetch(ctx context.Context, id string, request []byte, reserve func(int) error) ([]byte, error) {
	ctx, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	go sched.Every(ctx, n.Timeout()/2, func() {
		if probe, err := n.Dial(ctx, id); err != nil {
			abandon(err)
		} else {
			_ = probe.Close()
		}
	})
	for {
		conn, reused, err := n.borrow(ctx, id)
		if err == nil {
			var reply []byte
			stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
			reply, err = exchange(conn, request, reserve)
			if stop() && err == nil {
				n.idle.put(id, conn)
			} else {
				_ = conn.Close()
			}
			if err == nil || errors.As(err, new(command.Error)) {
				return reply, err
			}
		}
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		} else if reused { // it may have been closed while it was idle
			continue
		}
		return nil, command.Errorf("CLUSTERDOWN The node at %s cannot be reached: %v", n.View().Members[id].Address(false), err)
	}
}

func (n *Node) borrow(ctx context.Context, id string) (conn net.Conn, reused bool, err error) {
	if conn = n.idle.take(id); conn != nil {
		return conn, true, nil
	}
	conn, err = n.Dial(ctx, id)
	return conn, false, err
}

func exchange(conn net.Conn, request []byte, reserve func(int) error) ([]byte, error) {
	if _, err := conn.Write(request); err != nil {
		return nil, err
	}
	in := bufio.NewReader(conn)
	line, err := in.ReadSlice('\n')
	if err != nil {
		return nil, err
	}
	text := bytes.TrimSpace(line[1:])
	if line[0] == '-' {
		return nil, command.Error(text)
	}
	length, ok := resp.ParseInt(text)
	if line[0] != '$' || !ok || length < 0 || length > 1<<30 {
		return nil, fmt.Errorf("it answered %.40q", line)
	}
	if reserve(int(length)) != nil {
		return nil, command.ErrOOM
	}
	reply := make([]byte, int(length)+len("\r\n"))
	_, err = io.ReadFull(in, reply)
	return reply[:length], err
}

// idleConns keeps connections to members for a while after their last use.
type idleConns struct {
	mu     sync.Mutex
	byNode map[string]map[net.Conn]*time.Timer
}

func (p *idleConns) take(id string) net.Conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	for conn, expiry := range p.byNode[id] {
		delete(p.byNode[id], conn)
		if expiry.Stop() {
			return conn
		}
	}
	return nil
}

func (p *idleConns) put(id string, conn net.Conn) {
	const life = 10 * time.Second
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byNode == nil {
		p.byNode = map[string]map[net.Conn]*time.Timer{}
	}
	if p.byNode[id] == nil {
		p.byNode[id] = map[net.Conn]*time.Timer{}
	}
	p.byNode[id][conn] = time.AfterFunc(life, func() {
		_ = conn.Close()
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.byNode[id], conn)
	})
}
