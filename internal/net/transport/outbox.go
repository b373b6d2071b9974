package transport

import (
	"bufio"
	"cmp"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bitloom/bitloom/internal/base/sched"
	"github.com/bitloom/bitloom/internal/base/scratch"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// ErrOutputLimit is why an Outbox ends a connection that reads too slowly.
var ErrOutputLimit = errors.New("unread replies exceed client-output-buffer-limit")

// DrainSize is the most that one blocking write sends.
const DrainSize = 256 << 10

var drainBuffers scratch.Pool[bufio.Writer]

// An Outbox sends a client's replies without ever blocking its goroutine: some
// clients send a whole pipeline before they read a byte, so reading must go on.
// What the socket does not take at once is queued, up to a limit, and a second
// goroutine exists only while that drains.
type Outbox struct {
	socket *Socket
	limit  func() config.OutputLimit
	hangUp func() // ends the client's turns

	staged []piece // parts of replies that Flush has not released yet

	busy      atomic.Bool // commands are running, whose replies must not be overtaken
	replyDue  atomic.Bool // another client has run a command for this one, which has yet to take the reply
	sent      atomic.Int64
	drainedAt atomic.Int64 // when the socket last took queued bytes, in Unix seconds

	mu            sync.Mutex
	queue         []piece
	held          []piece // pushes that came while busy
	overSoftSince time.Time
	memory        memory.Buffer // of staged, queue and held
	draining      bool
	closing       bool
	err           error
	drained       sync.WaitGroup
}

// NewOutbox returns an Outbox that counts what waits in buffer. It calls hangUp when the connection fails.
func NewOutbox(socket *Socket, buffer memory.Buffer, limit func() config.OutputLimit, hangUp func()) *Outbox {
	return &Outbox{socket: socket, memory: buffer, limit: limit, hangUp: hangUp}
}

// MarkBusy says that commands are about to run. Pushes wait for the next Flush.
func (o *Outbox) MarkBusy() {
	if o.busy.Store(true); o.replyDue.Load() {
		o.replyDue.Store(false)
	}
}

// SetReplyDue makes pushes wait for the Flush after the next MarkBusy, or takes that back.
func (o *Outbox) SetReplyDue(due bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.replyDue.Store(due); !due && !o.busy.Load() {
		o.queueHeld()
		o.startDraining()
	}
}

// Busy reports whether commands are running.
func (o *Outbox) Busy() bool { return o.busy.Load() }

// Sent returns how many bytes the socket has taken.
func (o *Outbox) Sent() int64 { return o.sent.Load() }

// DrainedAt returns when the socket last took queued bytes, in Unix seconds.
func (o *Outbox) DrainedAt() int64 { return o.drainedAt.Load() }

// Wait returns once nothing is queued.
func (o *Outbox) Wait() { o.drained.Wait() }

// Stage implements resp.Sink.
func (o *Outbox) Stage(p []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.staged = o.admitCopy(o.staged, p)
}

// StageStream implements resp.Sink.
func (o *Outbox) StageStream(s resp.Stream) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.staged = o.admit(o.staged, piece{stream: s, size: s.Size() + pieceOverhead})
}

// Broken implements resp.Sink.
func (o *Outbox) Broken() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.err != nil
}

// DropStaged forgets the replies that have not been flushed.
func (o *Outbox) DropStaged() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.discard(o.staged...)
	o.staged = nil
}

// HasStaged reports whether parts of replies wait for Flush.
func (o *Outbox) HasStaged() bool { return len(o.staged) > 0 }

// admit appends p to pieces, unless that would pass a limit, which ends the connection.
func (o *Outbox) admit(pieces []piece, p piece) []piece {
	size := o.memory.Size() + p.size
	switch {
	case o.err != nil:
	case size > o.limit().Hard:
		o.fail(ErrOutputLimit)
	default:
		if err := o.memory.Resize(size); err != nil {
			o.fail(err)
			break
		}
		return append(pieces, p)
	}
	p.size = 0
	o.discard(p)
	return pieces
}

func (o *Outbox) admitCopy(pieces []piece, p []byte) []piece {
	for n := 0; len(p) > 0 && o.err == nil; p = p[n:] {
		n = min(len(p), len(block{}))
		pieces = o.admit(pieces, copyOf(p[:n]))
	}
	return pieces
}

func (o *Outbox) discard(pieces ...piece) {
	for _, p := range pieces {
		o.memory.Release(p.size)
		p.release()
	}
}

func (o *Outbox) fail(err error) {
	if o.err == nil {
		o.err = err
		o.hangUp()
		go o.socket.conn.Close() // wakes the reader and the drain; it may block, and shards may be held
	}
}

// Flush sends what was staged, then tail, which it does not keep, then the pushes that
// were held. It reports whether the connection is still good.
func (o *Outbox) Flush(tail []byte, stayBusy bool) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.busy.Store(stayBusy)
	staged := o.staged
	o.staged = nil
	// Held pushes leave in one write with the replies, so that a client which sees its
	// write acknowledged already has the invalidation.
	if !o.draining && o.err == nil && len(o.held) == 0 {
		if len(staged) == 0 {
			tail = o.tryWrite(tail)
		} else {
			staged, tail = o.tryWriteStaged(staged, tail)
		}
	}
	o.queue = o.admitCopy(append(o.queue, staged...), tail)
	if !o.replyDue.Load() {
		o.queueHeld()
	}
	o.startDraining()
	return o.err == nil
}

func (o *Outbox) queueHeld() { o.queue, o.held = append(o.queue, o.held...), nil }

// Push sends a message from any goroutine. One that comes while commands are running
// waits for their replies: an invalidation must not overtake the value that it is about.
func (o *Outbox) Push(message []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch p := bytesPiece(message); {
	case o.closing:
	case o.replyDue.Load(), o.busy.Load(): // in this order, since MarkBusy hands over from one to the other
		o.held = o.admit(o.held, p)
	default:
		o.queue = o.admit(o.queue, p)
		o.startDraining()
	}
}

// ReleaseHeld stages the pushes that were held, after the replies that take returns.
func (o *Outbox) ReleaseHeld(take func() []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.held) > 0 {
		o.staged = o.admitCopy(o.staged, take())
		o.staged, o.held = append(o.staged, o.held...), nil
	}
}

func (o *Outbox) startDraining() {
	if len(o.queue) > 0 && !o.draining {
		o.draining = true
		o.drained.Go(o.drain)
	}
}

// Abort ends the connection without sending what is left.
func (o *Outbox) Abort(reason error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.fail(reason)
}

// Backlog returns how much waits to be sent, and whether it waits for the socket.
func (o *Outbox) Backlog() (pieces, size int, draining bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.queue) + len(o.held), o.memory.Size(), o.draining
}

// CheckSoftLimit ends a connection that has stayed over its soft limit for too long.
func (o *Outbox) CheckSoftLimit(now time.Time) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.limit().SoftExceeded(int64(o.memory.Size()), &o.overSoftSince, now) {
		o.fail(ErrOutputLimit)
	}
}

// tryWrite writes what the socket takes at once, and returns the rest.
func (o *Outbox) tryWrite(p []byte) []byte {
	if len(p) == 0 {
		return p
	}
	n := o.socket.writeNow(p)
	o.sent.Add(int64(n))
	return p[n:]
}

// tryWriteStaged is tryWrite for one batch of the pieces and the tail that follows them.
func (o *Outbox) tryWriteStaged(staged []piece, tail []byte) ([]piece, []byte) {
	if o.socket.raw == nil {
		return staged, tail
	}
	b := newBatch(true)
	defer b.release()
	if b.add(staged...) {
		b.add(piece{bytes: tail})
	}
	n := o.socket.writeSpans(b.spans)
	o.sent.Add(int64(n))
	staged, n = o.advance(staged, n)
	return staged, tail[n:]
}

// advance discards the first n bytes of the pieces. It returns the rest, and what is left of n.
func (o *Outbox) advance(pieces []piece, n int) ([]piece, int) {
	for len(pieces) > 0 && !pieces[0].isOpaque() {
		p := &pieces[0]
		if unsent := p.length() - p.sent; n >= unsent {
			pieces, n = o.discardFirst(pieces), n-unsent
			continue
		}
		p.sent += n
		return pieces, 0
	}
	return pieces, n
}

func (o *Outbox) discardFirst(pieces []piece) []piece {
	o.discard(pieces[0])
	pieces[0] = piece{}
	return pieces[1:]
}

func (o *Outbox) drain() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.queue) > 0 && o.err == nil {
		queue := o.queue // others only append to it
		o.mu.Unlock()
		var n int
		var err error
		if queue[0].isOpaque() {
			err = o.writeStream(queue[0].stream)
		} else {
			n, err = o.writeBatch(queue)
		}
		o.mu.Lock()
		switch {
		case err != nil:
			o.fail(err)
		case queue[0].isOpaque():
			o.queue = o.discardFirst(o.queue)
		default:
			o.queue, _ = o.advance(o.queue, n)
		}
	}
	o.discard(o.queue...)
	o.queue, o.draining = nil, false
}

func (o *Outbox) writeStream(s resp.Stream) error {
	w := drainBuffers.TryGet()
	if w == nil {
		w = bufio.NewWriterSize(nil, DrainSize)
	}
	defer drainBuffers.Put(w)
	w.Reset(o)
	var err error
	if unread := bitmap.Try(func() { _, err = s.WriteTo(w) }); unread != nil || err != nil {
		return cmp.Or(unread, err)
	}
	return w.Flush()
}

// writeBatch writes the first bytes of the pieces, and waits if the socket takes none at once.
func (o *Outbox) writeBatch(pieces []piece) (n int, err error) {
	b := newBatch(o.socket.raw != nil)
	defer b.release()
	b.add(pieces...)
	if b.size == 0 {
		return 0, nil
	}
	if n = o.socket.writeSpans(b.spans); n == 0 {
		return o.Write(b.spans[0])
	}
	o.noteDrained(n)
	if n >= DrainSize {
		sched.Yield() // a client that keeps up would never make the drain wait
	}
	return n, nil
}

func (o *Outbox) noteDrained(n int) {
	o.sent.Add(int64(n))
	o.drainedAt.Store(time.Now().Unix())
}

// Write waits for the socket to take p. It goes in steps, so that a client that is
// slowly taking one long reply does not look idle.
func (o *Outbox) Write(p []byte) (written int, err error) {
	for n := 0; written < len(p) && err == nil; written += n {
		n, err = o.socket.conn.Write(p[written:min(len(p), written+DrainSize)])
		o.noteDrained(n)
	}
	return written, err
}

// Close waits until everything flushed has left, or returns why it cannot.
func (o *Outbox) Close() error {
	o.mu.Lock()
	o.closing = true // so that no push starts another drain
	o.mu.Unlock()
	o.drained.Wait()

	o.mu.Lock()
	defer o.mu.Unlock()
	o.discard(append(o.staged, o.held...)...)
	err := o.err
	o.staged, o.held, o.err = nil, nil, net.ErrClosed
	return err
}
