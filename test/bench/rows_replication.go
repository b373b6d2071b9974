package main

import (
	"errors"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/bitloom/bitloom/test/harness"
)

// replicating has the peers start a full copy at once, and no server drop or wait for a replica.
var replicating = []string{"--repl-diskless-sync-delay", "0", "--client-output-buffer-limit", "replica 0 0 0", "--shutdown-timeout", "0"}

func replicationRows(s scale) []row {
	bfAdd, _ := bloomJobs(s, usualBloom, 10*million, 0.01)
	rows := []row{setBit(s).deep(), signInJob(s).deep(), pfAdd(s).deep(), bfAdd.deep(), unpipelinedRows(s)[2]}
	for i := range rows {
		r := &rows[i]
		r.name, r.leader, r.args, r.measure = r.name+", with a replica", "", replicating, withReplica(r.measure)
	}
	users, bits := s.of(10*million), s.of(100*million)
	for _, data := range []struct {
		name  string
		setup load
		read  load
	}{
		{"10 M sign-in keys", signIns(users), sampleSignIns(users)},
		{"30 dense bitmaps", denseDays(30, bits), countDays(30)},
	} {
		rows = append(rows, row{name: "Full copy of " + data.name, setup: []load{data.setup}, work: data.read,
			measure: measure{quantity: duration, take: takeCopyTime}, goal: atLeast(2), args: replicating, allCores: true})
	}
	return rows
}

// withReplica measures a primary while a server of its own kind follows it. With only two cores,
// the replica shares the generator's. It must end with all that the primary has.
func withReplica(m measure) measure {
	take := m.take
	m.take = func(s *server, work *script) (got sample, err error) {
		options := s.options
		options.Prefix = nil
		err = s.replicated(options, func(replica *server, _ time.Duration) error {
			if got, err = take(s, work); err != nil {
				return err
			}
			return s.awaitCaughtUp(replica)
		})
		return got, err
	}
	return m
}

// takeCopyTime times from REPLICAOF until the link is up, and then gives both servers the work.
func takeCopyTime(s *server, work *script) (got sample, err error) {
	err = s.replicated(s.options, func(replica *server, took time.Duration) error {
		got.figure = took.Seconds()
		original, err1 := play(s.Addr, work)
		copied, err2 := play(replica.Addr, work)
		if err := errors.Join(err1, err2); err != nil {
			return err
		} else if original.digest != copied.digest {
			return errors.New("the copy differs from the original")
		}
		s.noteRound(work, copied)
		return nil
	})
	return got, err
}

// replicated calls use with a fresh replica of s, and the time that its full copy took.
func (s *server) replicated(options harness.Options, use func(replica *server, took time.Duration) error) (err error) {
	process, err := harness.Start(options)
	if err != nil {
		return err
	}
	replica := &server{Process: process}
	defer func() { err = errors.Join(err, replica.Stop()) }()
	host, port, _ := net.SplitHostPort(s.Addr)
	start := time.Now()
	if _, err := play(replica.Addr, once("REPLICAOF", host, port).encode(0)); err != nil {
		return err
	}
	if err := replica.awaitInfo("master_link_status", "up"); err != nil {
		return err
	}
	took := time.Since(start)
	if err := s.awaitCaughtUp(replica); err != nil {
		return err
	}
	return use(replica, took)
}

// awaitCaughtUp sends a message after all the writes. A peer may stream it only a second after a copy.
func (s *server) awaitCaughtUp(replica *server) error {
	return replica.withConn(func(listener *harness.Conn) error {
		_, err := ask(listener, "SUBSCRIBE", "end")
		if err == nil {
			_, err = play(s.Addr, once("PUBLISH", "end", "").encode(0))
		}
		if err == nil {
			_, err = listener.Receive()
		}
		return err
	})
}

func (s *server) awaitInfo(field, value string) error {
	return s.withConn(func(conn *harness.Conn) error {
		return await(field, time.Millisecond, func() (bool, error) {
			reply, err := ask(conn, "INFO", "replication")
			return slices.Contains(strings.Fields(reply.Text), field+":"+value), err
		})
	})
}
