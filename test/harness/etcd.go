package harness

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// An Etcd is the members of a real etcd, from the etcd and etcdctl on PATH.
type Etcd struct {
	Members []*Process
	// Scheme is http, unless the members were given certificates.
	Scheme string
	// CtlArgs are flags for every call of Ctl.
	CtlArgs []string

	argv [][]string
}

// StartEtcd runs so many members in dir, with more flags for each, and waits until they have a leader.
// With --cert-file among them, clients need TLS, and etcdctl is given the same files.
func StartEtcd(dir string, members int, args ...string) (*Etcd, error) {
	e := &Etcd{Scheme: "http", Members: make([]*Process, members)}
	for flag, ctlFlag := range map[string]string{"--cert-file": "--cert", "--key-file": "--key", "--trusted-ca-file": "--cacert"} {
		if at := slices.Index(args, flag); at >= 0 {
			e.Scheme, e.CtlArgs = "https", append(e.CtlArgs, ctlFlag, args[at+1])
		}
	}
	var peers []string
	for i := range members {
		port, err := FreePort()
		peerPort, peerErr := FreePort()
		if err := errors.Join(err, peerErr); err != nil {
			return nil, err
		}
		name, client, peer := fmt.Sprint("etcd", i), e.Scheme+"://127.0.0.1:"+port, "http://127.0.0.1:"+peerPort
		peers = append(peers, name+"="+peer)
		e.Members[i] = &Process{Addr: "127.0.0.1:" + port, Dir: filepath.Join(dir, name)}
		e.argv = append(e.argv, append([]string{
			"etcd", "--name", name, "--data-dir", e.Members[i].Dir, "--listen-client-urls", client, "--advertise-client-urls", client,
			"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--logger", "zap", "--log-level", "error",
		}, args...))
	}
	for i := range members {
		e.argv[i] = append(e.argv[i], "--initial-cluster", strings.Join(peers, ","))
		if err := e.Restart(i); err != nil {
			e.Stop()
			return nil, err
		}
	}
	if err := e.AwaitQuorum(); err != nil {
		e.Stop()
		return nil, err
	}
	return e, nil
}

// URLs returns the value for cluster-etcd.
func (e *Etcd) URLs() string {
	var urls []string
	for _, member := range e.Members {
		urls = append(urls, e.Scheme+"://"+member.Addr)
	}
	return strings.Join(urls, ",")
}

// Ctl runs etcdctl.
func (e *Etcd) Ctl(args ...string) (string, error) {
	output, err := exec.Command("etcdctl", slices.Concat([]string{"--endpoints", e.URLs()}, e.CtlArgs, args)...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("etcdctl %s: %w\n%s", args[0], err, output)
	}
	return string(output), err
}

// AwaitQuorum returns once etcd answers a linearizable read.
func (e *Etcd) AwaitQuorum() (err error) {
	for start := time.Now(); time.Since(start) < Patience; time.Sleep(20 * time.Millisecond) {
		if _, err = e.Ctl("get", "any", "--command-timeout", "300ms"); err == nil || errors.Is(err, exec.ErrNotFound) {
			break
		}
	}
	return err
}

// Leader returns the index of the member that leads, or -1.
func (e *Etcd) Leader() int {
	status, _ := e.Ctl("endpoint", "status", "--command-timeout", "1s") // it fails if any member is down
	for line := range strings.Lines(status) {
		if fields := strings.Split(line, ", "); len(fields) > 4 && fields[4] == "true" {
			return slices.IndexFunc(e.Members, func(member *Process) bool { return strings.HasSuffix(fields[0], member.Addr) })
		}
	}
	return -1
}

// Kill ends a member at once.
func (e *Etcd) Kill(member int) {
	if p := e.Members[member]; p.cmd != nil {
		p.Signal(os.Kill)
		_, _ = p.Wait()
	}
}

// Restart runs a member that has been killed, and does not wait for it.
func (e *Etcd) Restart(member int) error {
	p := &Process{Addr: e.Members[member].Addr, Dir: e.Members[member].Dir}
	if err := p.run(e.argv[member], nil); err != nil {
		return err
	}
	e.Members[member] = p
	return nil
}

// Stop kills every member.
func (e *Etcd) Stop() {
	for i := range e.Members {
		e.Kill(i)
	}
}
