// Package harness runs real server processes, Bitloom or a peer, and talks to them over sockets.
//
// Programs use Build, Start and Dial, which return errors. Tests use Bitloom, Redis and
// Process.Connect, which fail the test and clean up after it.
package harness

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/bitloom/bitloom/internal/base/invariants"
)

// Patience is how long to wait for a server before calling it hung.
const Patience = time.Minute

// Options say how to run a server that takes redis-server's flags.
type Options struct {
	Path   string   // the executable
	Module string   // a module to load, if any
	Args   []string // more flags; they come last, so they override the defaults
	Prefix []string // a command that replaces itself with the server, such as taskset -c 0
	Env    []string // added to this process's environment
	// Dir, if set, is a data directory that outlives the server, whose persistence then has its defaults.
	Dir string
	// Port, if set, replaces a free one.
	Port string
}

// A Process is a running server.
type Process struct {
	Addr string // host:port, on loopback
	Dir  string // its data directory, which Stop removes unless it was given

	cmd     *exec.Cmd
	tempDir string
	exited  chan struct{}
	output  bytes.Buffer // read only once exited is closed
	exitErr error        // likewise
}

// Start runs a server on a free loopback port and waits until it answers. It has no
// persistence unless the options ask for some.
func Start(o Options) (*Process, error) {
	p, err := Launch(o)
	if err != nil {
		return nil, err
	}
	if err := p.AwaitReady(); err != nil {
		return nil, errors.Join(err, p.Stop())
	}
	return p, nil
}

// Launch is Start without the wait.
func Launch(o Options) (*Process, error) {
	port, err := FreePort()
	if err != nil {
		return nil, err
	}
	port = cmp.Or(o.Port, port)
	p := &Process{Addr: "127.0.0.1:" + port, Dir: o.Dir}
	argv := slices.Concat(o.Prefix, []string{o.Path, "--port", port, "--bind", "127.0.0.1"})
	if o.Dir == "" {
		if p.tempDir, err = os.MkdirTemp("", "bitloom-data-"); err != nil {
			return nil, err
		}
		p.Dir, argv = p.tempDir, append(argv, "--save", "", "--appendonly", "no")
	}
	argv = append(argv, "--dir", p.Dir)
	if o.Module != "" {
		argv = append(argv, "--loadmodule", o.Module)
	}
	if err := p.run(append(argv, o.Args...), o.Env); err != nil {
		return nil, errors.Join(err, os.RemoveAll(p.tempDir))
	}
	return p, nil
}

// Pid returns the server's process id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Stop sends SIGTERM and waits. Unless the server exits with status 0, which a race report
// prevents, and has reported no broken invariant, the error holds all that it printed.
// Stop may be called more than once.
func (p *Process) Stop() error {
	p.Signal(syscall.SIGTERM)
	output, exitErr := p.Wait()
	err := os.RemoveAll(p.tempDir)
	if exitErr == nil && strings.Contains(output, invariants.Broken) {
		exitErr = errors.New(invariants.Broken)
	}
	if exitErr != nil {
		return fmt.Errorf("%s: %w\n%s", p.cmd.Path, exitErr, output)
	}
	return err
}

// Signal does nothing to a server that has exited.
func (p *Process) Signal(signal os.Signal) { _ = p.cmd.Process.Signal(signal) }

// Wait returns all that the server printed and how it exited. After Patience, it kills it.
func (p *Process) Wait() (output string, err error) {
	hung := time.AfterFunc(Patience, func() { p.Signal(os.Kill) })
	defer hung.Stop()
	<-p.exited
	return p.output.String(), p.exitErr
}

func (p *Process) run(argv, env []string) error {
	p.cmd, p.exited = exec.Command(argv[0], argv[1:]...), make(chan struct{})
	p.cmd.Env = append(os.Environ(), env...)
	p.cmd.Stdout, p.cmd.Stderr = &p.output, &p.output
	p.cmd.SysProcAttr = dieWithParent()
	started := make(chan error)
	go func() {
		// The parent-death signal follows the thread that forked, so keep that thread alive.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := p.cmd.Start()
		started <- err
		if err == nil {
			p.exitErr = p.cmd.Wait()
			close(p.exited)
		}
	}()
	return <-started
}

// AwaitReady returns once the server answers and has loaded its data.
func (p *Process) AwaitReady() error {
	giveUp := time.After(Patience)
	for {
		err := ping(p.Addr)
		if err == nil {
			return nil
		}
		select {
		case <-p.exited:
			return errors.New("the server exited before it answered")
		case <-giveUp:
			return fmt.Errorf("the server never answered: %w", err)
		case <-time.After(5 * time.Millisecond):
		}
	}
}

func ping(addr string) error {
	conn, err := Dial(addr, RESP2)
	if err != nil {
		return err
	}
	defer conn.Close()
	reply, err := conn.Do("PING")
	if strings.HasPrefix(reply.Text, "LOADING") || strings.HasPrefix(reply.Text, "OOM") { // a load may take all the room
		return reply.Err()
	}
	return err
}

// FreePort returns a loopback port that nothing listens on. It leaves a closed connection
// there, so that for a minute the system gives the port to nobody who does not ask for it.
func FreePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	defer listener.Close()
	client, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		return "", err
	}
	defer client.Close()
	accepted, err := listener.Accept()
	if err != nil {
		return "", err
	}
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), accepted.Close()
}
