package main

import (
	"errors"
	"fmt"
	"io"
	"net/netip"
	"time"

	"golang.org/x/sys/unix"

	"github.com/bitloom/bitloom/test/harness"
)

// A generator plays a script from one goroutine on non-blocking sockets.
// A goroutine for each connection would cost more than the servers do.
type generator struct {
	script    *script
	players   []player
	polls     []unix.PollFd
	buffer    []byte
	latencies []time.Duration
	kept      []byte // the replies to a script of one connection, if it is unordered or has a gist
}

// A player is one connection working through its batches.
type player struct {
	fd      int
	batches []batch // the first is in flight, or next if resting
	unsent  []byte
	resting bool
	since   time.Time // when the batch was sent, or the rest began
	tally
}

// A recording is what came of playing a script.
type recording struct {
	elapsed   time.Duration
	latencies []time.Duration // one for each batch
	digest    uint64          // of every reply, in each connection's order
}

// connect opens a script's connections, and returns once the server has
// answered on each, so that accepting them is no part of the timing.
func connect(addr string, s *script) (*generator, error) {
	g := &generator{buffer: make([]byte, 256<<10)}
	for range s.batches {
		fd, err := dial(addr)
		if err != nil {
			g.close()
			return nil, fmt.Errorf("connect to %s: %w", addr, err)
		}
		g.players = append(g.players, player{fd: fd})
	}
	if _, err := g.run(s.greeting()); err != nil {
		g.close()
		return nil, err
	}
	return g, nil
}

// dial returns a bare descriptor, which Go's own poller does not watch.
func dial(addr string) (int, error) {
	peer, err := netip.ParseAddrPort(addr)
	if err != nil {
		return 0, err
	}
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
	if err != nil {
		return 0, err
	}
	err = errors.Join(
		unix.Connect(fd, &unix.SockaddrInet4{Addr: peer.Addr().As4(), Port: int(peer.Port())}),
		unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1),
		unix.SetNonblock(fd, true),
	)
	if err != nil {
		unix.Close(fd)
	}
	return fd, err
}

func (g *generator) close() {
	for i := range g.players {
		unix.Close(g.players[i].fd)
	}
}

// play connects, runs the script and disconnects.
func play(addr string, s *script) (recording, error) {
	g, err := connect(addr, s)
	if err != nil {
		return recording{}, err
	}
	defer g.close()
	return g.run(s)
}

func (g *generator) run(s *script) (recording, error) {
	g.script, g.kept = s, nil
	g.polls = make([]unix.PollFd, len(g.players))
	total := 0
	for i, batches := range s.batches {
		g.players[i] = player{fd: g.players[i].fd, batches: batches, resting: true}
		total += len(batches)
	}
	g.latencies = make([]time.Duration, 0, total)

	start := time.Now()
	for len(g.latencies) < total {
		if err := g.step(); err != nil {
			return recording{}, err
		}
	}
	r := recording{elapsed: time.Since(start), latencies: g.latencies}
	for i := range g.players {
		r.digest = r.digest*1_000_003 + uint64(g.players[i].digest)
	}
	if s.unordered {
		r.digest = digestKeys([][]byte{g.kept})
	}
	if s.gist != nil {
		r.digest = digestGist(s.gist(g.kept))
	}
	return r, nil
}

func digestGist(gist []int) uint64 { return digestKeys([][]byte{fmt.Append(nil, gist)}) }

// step wakes the players whose rest is over, waits, and serves those that are ready.
func (g *generator) step() error {
	timeout := harness.Patience
	for i := range g.players {
		p := &g.players[i]
		if err := g.resume(p); err != nil {
			return err
		}
		g.polls[i] = unix.PollFd{Fd: int32(p.fd), Events: unix.POLLIN}
		if len(p.unsent) > 0 {
			g.polls[i].Events |= unix.POLLOUT
		}
		if p.resting && len(p.batches) > 0 {
			timeout = time.Millisecond
		}
	}
	ready, err := unix.Poll(g.polls, int(timeout.Milliseconds()))
	if err != nil {
		return unlessTransient(err)
	}
	if ready == 0 && timeout == harness.Patience {
		return fmt.Errorf("no reply in %v", harness.Patience)
	}
	for i, poll := range g.polls {
		if poll.Revents&unix.POLLOUT != 0 {
			err = g.players[i].write()
		}
		if err == nil && poll.Revents&^unix.POLLOUT != 0 {
			err = g.read(&g.players[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// resume sends the player's next batch, if it is due.
func (g *generator) resume(p *player) error {
	if !p.resting || len(p.batches) == 0 {
		return nil
	}
	now := time.Now()
	if now.Sub(p.since) < g.script.pause {
		return nil
	}
	p.resting, p.since, p.unsent = false, now, p.batches[0].wire
	p.expect(p.batches[0].replies)
	return p.write()
}

func (p *player) write() error {
	n, err := unix.Write(p.fd, p.unsent)
	if err != nil {
		return unlessTransient(err)
	}
	p.unsent = p.unsent[n:]
	return nil
}

func (g *generator) read(p *player) error {
	n, err := unix.Read(p.fd, g.buffer)
	if err != nil {
		return unlessTransient(err)
	}
	if n == 0 {
		return io.ErrUnexpectedEOF
	}
	if g.script.unordered || g.script.gist != nil {
		g.kept = append(g.kept, g.buffer[:n]...)
	}
	if err := p.feed(g.buffer[:n]); err != nil || !p.settled() {
		return err
	}
	now := time.Now()
	g.latencies = append(g.latencies, now.Sub(p.since))
	p.resting, p.since, p.batches = true, now, p.batches[1:]
	return g.resume(p)
}

func unlessTransient(err error) error {
	if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EINTR) {
		return nil
	}
	return err
}
