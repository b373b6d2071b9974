package persistence

import (
	"crypto/rand"
	"io"
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/sched"
)

const (
	// exportPatience is how long a client may take no bytes. While it holds its
	// snapshot, every change to the keyspace costs a copy.
	exportPatience = time.Minute
	endMarkLen     = 40
)

// An Exporter is the connection of a session that may ask for a snapshot.
type Exporter interface {
	// SnapshotOnly points to whether the client has said that it is not a replica.
	SnapshotOnly() *bool
	// Abort closes the connection from any goroutine.
	Abort()
}

func replConf(c *command.Call) error {
	if c.Args.Len()%2 != 0 {
		return command.ErrSyntax
	}
	for c.Args.More() {
		switch option, value := c.Args.Bytes(), c.Args.Bytes(); {
		case command.IsWord(option, "ACK"): // it is never answered
			return nil
		case command.IsWord(option, "RDB-ONLY"):
			*c.Session.Host.(Exporter).SnapshotOnly() = string(value) == "1"
		case !command.IsWord(option, "CAPA"):
			return command.Errorf("ERR Unrecognized REPLCONF option: %s", command.Excerpt(option))
		}
	}
	c.Reply.OK()
	return nil
}

func (m *Manager) export(c *command.Call) error {
	client := c.Session.Host.(Exporter)
	if !*client.SnapshotOnly() { // a replica would wait for ever for the writes that follow
		return command.Error("ERR Bitloom does not replicate: SYNC serves only redis-cli --rdb, which sends REPLCONF RDB-ONLY 1")
	}
	if m.exporting.Swap(true) {
		return command.Error("ERR Another client is being sent a snapshot")
	}
	c.Reply.Stream(&export{manager: m, snapshot: m.capture(c.Tx), abort: client.Abort})
	return nil
}

// An export sends a snapshot whose length is not known, between two copies of a mark.
type export struct {
	manager  *Manager
	snapshot *snapshot
	abort    func()

	out      io.Writer
	written  int64
	watchdog *time.Timer
}

func (e *export) WriteTo(out io.Writer) (int64, error) {
	e.out, e.watchdog = out, time.AfterFunc(exportPatience, e.abort)
	defer e.watchdog.Stop()
	mark := (rand.Text() + rand.Text())[:endMarkLen]
	_, err := io.WriteString(e, "$EOF:"+mark+"\r\n")
	if err == nil {
		err = e.snapshot.encode(e, e.snapshot.survey().Portable(), nil)
	}
	if err == nil {
		_, err = io.WriteString(e, mark)
	}
	return e.written, err
}

func (e *export) Write(p []byte) (int, error) {
	sched.Yield()
	n, err := e.out.Write(p)
	e.written += int64(n)
	e.watchdog.Reset(exportPatience)
	return n, err
}

func (e *export) Size() int { return 0 }

func (e *export) Release() {
	e.snapshot.Close()
	e.manager.exporting.Store(false)
}
