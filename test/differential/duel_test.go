//go:build redis || redisbloom

package differential

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/test/harness"
)

var rounds = flag.Uint64("rounds", 8, "rounds for each test and protocol; each takes the next seed")

func TestMain(m *testing.M) { harness.Main(m) }

type command = []string

// A duel is one round: it starts from empty servers and depends on nothing but its seed and protocol.
type duel struct {
	*rand.Rand
	*session          // the connection that most commands use
	other    *session // a second one
	t        *testing.T
	seed     uint64
	history  []string
}

// A session is one connection to each server.
type session struct {
	duel         *duel
	name         string
	ours, theirs *harness.Conn
	unsent       []command
	queued       []command // by MULTI
}

// play runs rounds of the given number of steps against Redis.
func play(t *testing.T, steps int, step func(*duel)) {
	t.Helper()
	playAgainst(t, harness.Redis(t), *rounds, steps, step)
}

func playAgainst(t *testing.T, redis *harness.Process, rounds uint64, steps int, step func(*duel)) {
	t.Helper()
	playBetween(t, harness.Bitloom(t), redis, rounds, steps, step)
}

func playBetween(t *testing.T, bitloom, redis *harness.Process, rounds uint64, steps int, step func(*duel)) {
	t.Helper()
	for round := range rounds {
		for _, protocol := range harness.Protocols {
			seed := seeded.Seed(t) + round
			t.Run(fmt.Sprintf("%v/seed=%d", protocol, seed), func(t *testing.T) {
				d := &duel{Rand: rand.New(rand.NewPCG(seed, uint64(protocol))), t: t, seed: seed}
				connect := func(name string) *session {
					ours, theirs := bitloom.Connect(t, protocol), redis.Connect(t, protocol)
					return &session{duel: d, name: name, ours: ours.Conn, theirs: theirs.Conn}
				}
				d.session, d.other = connect("A"), connect("B")
				d.ask("FLUSHALL")
				d.send("HSET", foreignKey, "field", "value")
				for range steps {
					step(d)
				}
				d.compareState()
			})
		}
	}
}

// send adds a command to a pipeline, which goes out after a random number of them.
func (s *session) send(args ...string) {
	s.unsent = append(s.unsent, args)
	if s.duel.oneIn(12) {
		s.flush()
	}
}

// try sends a command that now and then has a bad argument.
func (s *session) try(args ...string) { s.send(s.duel.garble(args)...) }

// ask sends a command at once, and returns the reply on which the servers agree.
func (s *session) ask(args ...string) harness.Reply {
	s.unsent = append(s.unsent, args)
	return s.flush()
}

// flush sends the pipeline, compares its replies and returns the last.
func (s *session) flush() (last harness.Reply) {
	pipeline := s.unsent
	s.unsent = nil
	s.duel.check("Bitloom", s.ours.Send(pipeline...))
	s.duel.check("Redis", s.theirs.Send(pipeline...))
	for _, args := range pipeline {
		s.duel.note(s.name, args)
		ours, err := s.ours.Receive()
		s.duel.check("Bitloom", err)
		last, err = s.theirs.Receive()
		s.duel.check("Redis", err)
		s.compare(args, ours, last)
	}
	return last
}

// askOne sends a command to one server only, for replies that need not agree.
func (s *session) askOne(server *harness.Conn, args ...string) harness.Reply {
	s.flush()
	name := "Redis"
	if server == s.ours {
		name = "Bitloom"
	}
	s.duel.note(s.name+" to "+name, args)
	reply, err := server.Do(args...)
	s.duel.check(name, err)
	return reply
}

func (d *duel) note(connection string, args command) {
	d.history = append(d.history, fmt.Sprintf("%s: %.400s", connection, fmt.Sprintf("%+.48q", args)))
}

func (d *duel) check(server string, err error) {
	if err != nil {
		d.fail("%s: %v", server, err)
	}
}

func (d *duel) fail(format string, args ...any) {
	const shown = 25
	last := d.history[max(0, len(d.history)-shown):]
	d.t.Fatalf("%s\nrepeat this round with BITLOOM_SEED=%d and -rounds 1; the last of %d commands:\n%s",
		fmt.Sprintf(format, args...), d.seed, len(d.history), strings.Join(last, "\n"))
}
