package main

import (
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/tidwall/redcon"
)

// A load describes work: ops operations, dealt evenly to conns connections,
// each of which sends depth of them and waits for all their replies.
type load struct {
	ops, conns, depth int
	op                func(*pen)    // writes one operation's commands
	login             []any         // the command with which each connection starts, untimed
	multi             bool          // each batch is a transaction
	pause             time.Duration // between a reply and the next batch
	// racy says that replies depend on timing, or come in a server's own order.
	// They are then only counted, and the row's checks compare the final state.
	racy bool
	// unordered compares replies as a set of lines, which is too slow for timed work.
	unordered bool
	// gist, if set, is what is compared of the one connection's replies.
	gist func(replies []byte) []int
	// subscribers are more connections, each of which awaits a message on the
	// round's channel for every operation.
	subscribers int
}

// A script is a load encoded ahead of time, the same for every server.
type script struct {
	load
	seed    int
	batches [][]batch // by connection
}

type batch struct {
	wire    []byte
	replies int
}

// encode gives equal scripts for equal seeds.
func (l load) encode(seed int) *script {
	l.conns = min(max(l.conns, 1), l.ops)
	l.depth = max(l.depth, 1)
	s := &script{load: l, seed: seed, batches: make([][]batch, l.conns)}
	p := &pen{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), seed: seed, conns: l.conns}
	for p.conn = range l.conns {
		for p.index = p.conn; p.index < l.ops; {
			s.batches[p.conn] = append(s.batches[p.conn], p.nextBatch(l))
		}
	}
	for range l.subscribers {
		s.batches = append(s.batches, []batch{{replies: l.ops}})
	}
	return s
}

// greeting is what each of the script's connections sends before the timing starts.
func (s *script) greeting() *script {
	return load{ops: len(s.batches), conns: len(s.batches), op: func(p *pen) {
		switch {
		case p.conn >= s.conns:
			p.send("SUBSCRIBE", p.channel())
		case s.login != nil:
			p.send(s.login...)
		default:
			p.send("PING")
		}
	}}.encode(s.seed)
}

// A pen writes the commands of a load.
type pen struct {
	*rand.Rand
	seed        int // differs from round to round
	index       int // of the operation, from 0 to ops-1
	conn, conns int
	tag         string // goes before each label
	batch       batch
}

func (p *pen) nextBatch(l load) batch {
	previous := len(p.batch.wire)
	p.batch = batch{wire: make([]byte, 0, previous+previous/32)}
	if l.multi {
		p.send("MULTI")
	}
	for n := 0; n < l.depth && p.index < l.ops; n++ {
		l.op(p)
		p.index += p.conns
	}
	if l.multi {
		p.send("EXEC")
	}
	return p.batch
}

// own draws from all of [0, n), but never a number that another connection
// draws, so that replies do not depend on which connection is served first.
func (p *pen) own(n int) int {
	return p.IntN(max(n/p.conns, 1))*p.conns + p.conn
}

// channel is new in each round, so that the last round's subscribers are not counted.
func (p *pen) channel() label { return label{prefix: "news:", number: p.seed} }

// A label is an argument with a number in it, such as a key.
type label struct {
	prefix string
	number int
	suffix string
}

// send appends a command whose arguments are strings, bytes, ints or labels.
func (p *pen) send(args ...any) {
	var scratch [64]byte
	wire := redcon.AppendArray(p.batch.wire, len(args))
	for _, arg := range args {
		switch arg := arg.(type) {
		case string:
			wire = redcon.AppendBulkString(wire, arg)
		case []byte:
			wire = redcon.AppendBulk(wire, arg)
		case int:
			wire = redcon.AppendBulk(wire, strconv.AppendInt(scratch[:0], int64(arg), 10))
		case label:
			text := strconv.AppendInt(append(append(scratch[:0], p.tag...), arg.prefix...), int64(arg.number), 10)
			wire = redcon.AppendBulk(wire, append(text, arg.suffix...))
		default:
			panic("bench: unsupported argument type")
		}
	}
	p.batch = batch{wire, p.batch.replies + 1}
}

// repeat returns head followed by arg(0) to arg(n-1).
func repeat(n int, arg func(int) label, head ...any) []any {
	args := append(make([]any, 0, len(head)+n), head...)
	for i := range n {
		args = append(args, arg(i))
	}
	return args
}

// once is the load of a single command.
func once(args ...any) load {
	return load{ops: 1, op: func(p *pen) { p.send(args...) }}
}

// each is the load that calls op n times on one connection, deeply pipelined.
func each(n int, op func(*pen)) load {
	return load{ops: n, depth: 4096, op: op}
}
