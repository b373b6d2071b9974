package cluster

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/replication"
)

// Dial connects to a member as a replica connects to its primary, and makes sure that it is that node.
func (n *Node) Dial(ctx context.Context, id string) (net.Conn, error) {
	member, known := n.View().Members[id]
	if !known {
		return nil, unknownNode(id)
	}
	conn, err := n.dial(ctx, member.Address(n.Settings.Get().TLSToPeers()))
	if err != nil {
		return nil, err
	}
	if err := n.ask(ctx, conn, "CLUSTER", "PEER", id); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

func (n *Node) dial(ctx context.Context, address config.Address) (net.Conn, error) {
	s := n.Settings.Get()
	conn, err := replication.Dial(ctx, s, address, n.patience())
	if login := s.PeerLogin(); err == nil && login != nil {
		if err := n.ask(ctx, conn, login...); err != nil {
			_ = conn.Close()
			return nil, replication.WithoutQuotes(err)
		}
	}
	return conn, err
}

// ask sends a command whose reply is a status.
func (n *Node) ask(ctx context.Context, conn net.Conn, words ...string) error {
	ctx, cancel := context.WithTimeout(ctx, n.patience())
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })()
	args := make([][]byte, len(words))
	for i, word := range words {
		args[i] = []byte(word)
	}
	_, _ = conn.Write(resp.AppendCommand(nil, args...)) // the read reports a failure
	line, err := bufio.NewReader(conn).ReadSlice('\n')
	if err != nil {
		return fmt.Errorf("no answer from %s: %w", conn.RemoteAddr(), err)
	}
	if line[0] == '+' {
		return nil
	}
	answer := strings.TrimPrefix(strings.TrimSpace(string(line[1:])), "ERR ")
	if strings.HasPrefix(answer, "NOAUTH") {
		answer += " Nodes log in to each other with masteruser and masterauth."
	}
	return fmt.Errorf("%s answered: %.400s", conn.RemoteAddr(), answer)
}

// peer tells another node whether it has reached the one that it wants. Addresses get reused, and a
// replica that copied a stranger would lose its data.
func (n *Node) peer(c *command.Call) error {
	err := n.checkPeer(c.Args.Bytes())
	if err == nil {
		c.Reply.OK()
	}
	return err
}

func (n *Node) checkPeer(wanted []byte) error {
	if string(wanted) != n.ID {
		return command.Errorf("ERR This is node %s, not %s", n.ID, command.Excerpt(wanted))
	} else if n.View().unconfirmed {
		return n.Refusal()
	}
	return nil
}

type peers struct {
	mu      sync.Mutex
	clients map[string]*redis.Client
}

var silenceClients = sync.OnceFunc(logging.Disable)

// Peer returns a pool of connections to a member. It never retries, and waits as long as a call's context allows.
func (n *Node) Peer(id string) *redis.Client {
	p := &n.peers
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.clients[id] == nil {
		if p.clients == nil {
			silenceClients()
			p.clients = map[string]*redis.Client{}
		}
		p.clients[id] = redis.NewClient(&redis.Options{
			Addr: id, Dialer: func(ctx context.Context, _, id string) (net.Conn, error) { return n.Dial(ctx, id) },
			Protocol: 2, DisableIdentity: true, MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
			MaxRetries: -1, DialerRetries: 1, ReadTimeout: -1, WriteTimeout: -1, ContextTimeoutEnabled: true,
		})
	}
	return p.clients[id]
}

func (p *peers) keepOnly(members map[string]Member) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for id, client := range p.clients {
		if _, member := members[id]; !member {
			_ = client.Close()
			delete(p.clients, id)
		}
	}
}
