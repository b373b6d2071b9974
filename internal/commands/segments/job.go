package segments

import (
	"errors"
	"io"
	"slices"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/bitmaps"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// A job computes a reply from clones. The reply must be the same in both protocols.
type job struct {
	workSize int
	long     bool // others should not wait for it, even in a transaction
	reply    func(*resp.Writer)
}

// runJob clones keys, and does the job that plan makes of the clones once nothing is locked.
// Its memory counts as a client's buffer, so that it works on a full server and evicts nothing.
func runJob(c *command.Call, keys []keyspace.Key, plan func(clones []*bitmap.Bitmap) (job, error)) error {
	work := c.Tx.Store().Budget.NewBuffer(memory.Work)
	sources, err := bitmaps.CloneSets(c, keys, work.Resize)
	release := func() {
		sources.Release()
		work.Clear()
	}
	var j job
	if err == nil {
		j, err = plan(sources.Clones)
	}
	if err == nil && slices.ContainsFunc(sources.Clones, func(b *bitmap.Bitmap) bool { return b.Cold() != nil }) {
		j.reply, j.long = orUnreadable(j.reply, keys, sources.Clones), true
		err = c.Tx.Ask(memory.Work, j.workSize) // which moves more bitmaps to disk if it must
	}
	if err == nil {
		err = work.Grow(j.workSize)
	}
	switch {
	case err != nil:
		release()
	case j.long && c.Session.InTransaction() && !c.Session.InScript:
		c.Reply.Stream(lateReply{j.reply, release})
	default:
		c.AfterUnlock(func() {
			defer release()
			j.reply(c.Reply)
		})
	}
	return err
}

// orUnreadable replies with an error if a cold file fails. A job writes nothing before it has read everything.
func orUnreadable(reply func(*resp.Writer), keys []keyspace.Key, clones []*bitmap.Bitmap) func(*resp.Writer) {
	names := map[*bitmap.ColdFile]string{} // the job may outlive the arguments
	for i, clone := range clones {
		if file := clone.Cold(); file != nil {
			names[file] = string(command.Excerpt(keys[i].Name))
		}
	}
	return func(w *resp.Writer) {
		if failure, ok := errors.AsType[*bitmap.ReadError](bitmap.Try(func() { reply(w) })); ok {
			w.Error(command.Unreadable([]byte(names[failure.File]), failure).Error())
		}
	}
}

// A lateReply is computed as it is sent, and so after EXEC has unlocked.
type lateReply struct {
	reply   func(*resp.Writer)
	release func()
}

// Size is zero because the job's memory has been counted already.
func (lateReply) Size() int  { return 0 }
func (r lateReply) Release() { r.release() }

func (r lateReply) WriteTo(to io.Writer) (int64, error) {
	out := &relay{to: to}
	w := resp.Writer{Sink: out}
	r.reply(&w)
	w.Seal()
	return out.written, out.err
}

// A relay is a resp.Sink that writes at once, so that a long reply is never held whole.
type relay struct {
	to      io.Writer
	written int64
	err     error
}

func (r *relay) Write(p []byte) (n int, err error) {
	if r.err == nil {
		n, r.err = r.to.Write(p)
		r.written += int64(n)
	}
	return n, r.err
}

func (r *relay) Stage(piece []byte) { _, _ = r.Write(piece) }
func (r *relay) Broken() bool       { return r.err != nil }

func (r *relay) StageStream(s resp.Stream) {
	defer s.Release()
	_, _ = s.WriteTo(r)
}
