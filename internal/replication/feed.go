package replication

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/bitloom/bitloom/internal/base/feature"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/persist"
	"github.com/bitloom/bitloom/internal/store/journal"
)

const (
	sendLen = 256 << 10
	// gather is how long a busy feed lets writes collect, so that they share a system call.
	gather = time.Millisecond
	// maxAckArg is the longest word that a replica has reason to send.
	maxAckArg = 1 << 10
)

// A feed is what a primary does for one replica.
type feed struct {
	*Node
	Announcement
	request
	conn Conn
	ctx  context.Context
	drop context.CancelCauseFunc

	streamID     string
	db           int
	copies       []persist.Copy
	cursor       *journal.Cursor
	acknowledged chan struct{} // closed by the first acknowledgement

	// These need mu.
	admitted, online, acked bool
	applied, durable        int64
	asked, askedToSync      int64 // where the latest request for an acknowledgement of each kind ends
	heard, overSoftSince    time.Time
	relayed                 feature.Set // what the replica's own replicas lack
}

// Write gives up on a replica that takes nothing for repl-timeout.
func (f *feed) Write(p []byte) (int, error) {
	_ = f.conn.SetWriteDeadline(time.Now().Add(duration(f.Settings.Get().ReplTimeout)))
	n, err := f.conn.Out.Write(p)
	f.sentBytes.Add(int64(n))
	return n, err
}

func (f *feed) run() (err error) {
	var listening sync.WaitGroup
	listening.Go(f.listen)
	defer listening.Wait()
	defer func() { _ = f.conn.SetReadDeadline(time.Now()) }()

	if f.copies == nil {
		f.admit(func(s *Syncs) { s.Resumed++ })
		_, err = io.WriteString(f, "+CONTINUE"+either(f.newIDs, " "+f.streamID, "")+"\r\n")
	} else {
		err = f.sendCopy()
	}
	if err != nil || f.snapshotOnly {
		return err
	}
	f.change(func() {
		f.online, f.heard = true, time.Now()
		for w := range f.waiters {
			f.askFor(w)
		}
	})
	f.Log.Info("A replica is online", "replica", f.address, "resumed", f.copies == nil)
	if f.copies != nil && f.endMark && !f.plain { // it finds the mark only if nothing follows
		select {
		case <-f.acknowledged:
		case <-f.ctx.Done():
		}
	}
	return f.stream()
}

func (f *feed) admit(count func(*Syncs)) {
	f.change(func() {
		f.admitted = true
		count(&f.syncs)
	})
}

func (f *feed) change(do func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	do()
	f.review(f.Settings.Get())
}

func (f *feed) stream() error {
	buffer, pause := make([]byte, sendLen), time.NewTimer(gather)
	for f.ctx.Err() == nil {
		n := f.cursor.Take(buffer)
		if n > 0 {
			if err := f.send(buffer[:n]); err != nil {
				return err
			}
			pause.Reset(gather)
		}
		if n < len(buffer) {
			select {
			case <-pause.C:
			case <-f.cursor.Arrived():
			case <-f.ctx.Done():
			}
		}
	}
	return f.ctx.Err()
}

func (f *feed) send(p []byte) error {
	if err := f.ctx.Err(); err != nil { // p may be from after a fork
		return err
	}
	if lacked := f.dialect.usedAfter(f.offset) & f.lacks(f.Settings.Get()); lacked != 0 {
		return fmt.Errorf("the stream holds %s", lacked)
	}
	_ = f.Files.Flush(false) // a replica gets nothing that a crash could take from the log
	f.offset += int64(len(p))
	_, err := f.Write(p)
	return err
}

// listen takes acknowledgements, and drops the feed if the replica hangs up.
func (f *feed) listen() {
	in := f.conn.In
	in.Limits = resp.Limits{BulkLen: maxAckArg}
	for {
		commands, err := in.Next(dispatch.RunLength)
		f.change(func() {
			f.heard = time.Now() // while it loads, a replica sends empty lines
			for _, args := range commands {
				f.acknowledge(args)
			}
		})
		if f.conn.Heard(); err == nil && len(commands) < dispatch.RunLength {
			err = in.Fill()
		}
		if err != nil {
			if !errors.Is(err, os.ErrDeadlineExceeded) { // which is how run ends this
				f.drop(err)
			}
			return
		}
	}
}

// acknowledge reads REPLCONF ACK offset [FACK offset] [LACKS features], and ignores anything else.
func (f *feed) acknowledge(args [][]byte) {
	if len(args) < 3 || !command.IsWord(args[0], "replconf") || !command.IsWord(args[1], "ack") {
		return
	}
	for pair := args[1:]; len(pair) >= 2; pair = pair[2:] {
		switch value, _ := resp.ParseInt(pair[1]); {
		case command.IsWord(pair[0], "ack"):
			f.applied = max(f.applied, value)
		case command.IsWord(pair[0], "fack"):
			f.durable = max(f.durable, value)
		case command.IsWord(pair[0], "lacks"):
			f.relayed = feature.Set(value) & feature.All
		}
	}
	if !f.acked {
		f.acked = true
		close(f.acknowledged)
	}
}
