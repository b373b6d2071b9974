package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/bitloom/bitloom/test/harness"
)

// A contender is a kind of server. Bitloom is the first; the rest are its peers.
type contender struct {
	name    string
	filters bool
	options harness.Options
}

// A server is a running contender.
type server struct {
	*harness.Process
	*result
	options   harness.Options
	former    *harness.Process // before a restart; its directory is still in use
	idleBytes int64            // resident memory before any work
}

func (c contender) start(cores []int, args []string) (*server, error) {
	c.options.Prefix, c.options.Args = slices.Concat(c.options.Prefix, pinnedTo(cores)), slices.Concat(args, c.options.Args)
	process, err := harness.Start(c.options)
	if err != nil {
		return nil, err
	}
	s := &server{Process: process, result: &result{name: c.name}, options: c.options}
	if s.idleBytes, err = residentBytes(process); err != nil {
		_ = s.Stop()
		return nil, err
	}
	return s, nil
}

// isBitloom tells the servers that have Bitloom's own commands from their peers.
func (s *server) isBitloom() bool { return s.name == "Bitloom" || s.name == "Baseline" }

// Stop ends the server, and removes its files.
func (s *server) Stop() error {
	err := s.Process.Stop()
	if s.former != nil {
		err = errors.Join(err, s.former.Stop())
	}
	return err
}

// settle waits, for a second at most, until the server is idle, and returns
// its CPU time. Work that it puts off, such as garbage collection, is then
// charged to it and does not slow the next server's turn.
func (s *server) settle() (time.Duration, error) {
	const interval = 10 * time.Millisecond
	used, err := cpuTime(s.Pid())
	for range time.Second / interval {
		before := used
		time.Sleep(interval)
		if used, err = cpuTime(s.Pid()); err != nil || used-before < interval/10 {
			break
		}
	}
	return used, err
}

// withConn calls use with a connection of its own.
func (s *server) withConn(use func(*harness.Conn) error) error {
	conn, err := harness.Dial(s.Addr, harness.RESP2)
	if err != nil {
		return err
	}
	defer conn.Close()
	return use(conn)
}

// await calls done at intervals until it says yes, fails or has had long enough.
func await(what string, interval time.Duration, done func() (bool, error)) error {
	for start := time.Now(); time.Since(start) < 2*harness.Patience; time.Sleep(interval) {
		if ok, err := done(); ok || err != nil {
			return err
		}
	}
	return fmt.Errorf("gave up waiting for %s", what)
}

// ask sends one command, and treats an error reply as an error.
func ask(conn *harness.Conn, args ...string) (harness.Reply, error) {
	reply, err := conn.Do(args...)
	if err != nil {
		return reply, err
	}
	return reply, reply.Err()
}
