// Package sched helps long computations share the processor with connections.
package sched

import (
	"os"
	"runtime"

	"github.com/bitloom/bitloom/internal/base/scratch"
)

// Yield lets connections be served in the middle of a long computation.
//
// runtime.Gosched is not enough: the scheduler looks at the network only when it
// has nothing to run, or else every 10 ms. So the goroutine waits for a pipe that
// it has just made readable. To find that out, the scheduler must poll, which
// wakes every connection with a request too.
func Yield() {
	p := takePipe()
	if p == nil || !p.await() {
		runtime.Gosched() // the process is out of file descriptors
		return
	}
	pipes.Put(p)
}

type pipe struct{ reader, writer *os.File }

// pipes that the pool drops are closed by the collector.
var pipes scratch.Pool[pipe]

// takePipe returns nil if no pipe can be opened.
func takePipe() *pipe {
	if p := pipes.TryGet(); p != nil {
		return p
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil
	}
	return &pipe{reader, writer}
}

// await sends a byte through the pipe, and reports whether the poller delivered it.
func (p *pipe) await() (ok bool) {
	raw, err := p.reader.SyscallConn()
	if err != nil {
		return false
	}
	var token [1]byte
	sent := false
	err = raw.Read(func(uintptr) (done bool) {
		if sent {
			return true
		}
		_, err := p.writer.Write(token[:])
		sent = err == nil
		return !sent
	})
	if err != nil || !sent {
		return false
	}
	_, err = p.reader.Read(token[:])
	return err == nil
}
