package across

import (
	"bytes"
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/bitloom/bitloom/internal/base/sched"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// runHere adds parts to the total, using every core. It returns those whose slots another node has.
func (j *job) runHere(ctx context.Context, parts []int) (moved []int, err error) {
	queue := make(chan int, len(parts))
	for _, part := range parts {
		queue <- part
	}
	close(queue)
	work := func(ctx context.Context) (moved []int, err error) {
		r := j.newRunner()
		defer r.close(&err)
		for part := range queue {
			switch reply, err := r.run(ctx, part); {
			case err != nil:
				return nil, err
			case bytes.HasPrefix(reply, []byte("-MOVED ")):
				moved = append(moved, part)
			case reply[0] == '-':
				return nil, command.Error(bytes.TrimSpace(reply[1:]))
			default:
				if err := j.total.add(reply); err != nil {
					return nil, err
				}
			}
			sched.Yield()
		}
		return moved, nil
	}
	return sideBySide(ctx, slices.Repeat([]task{work}, min(runtime.GOMAXPROCS(0), len(parts))))
}

// A task adds some parts to the total, and returns those that it could not find.
type task func(context.Context) (moved []int, err error)

// sideBySide runs tasks as one. The first error stops the others.
func sideBySide(ctx context.Context, tasks []task) ([]int, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var running sync.WaitGroup
	moved := make([][]int, len(tasks))
	for i, task := range tasks {
		running.Go(func() {
			var err error
			if moved[i], err = task(ctx); err != nil {
				fail(err)
			}
		})
	}
	running.Wait()
	return slices.Concat(moved...), context.Cause(ctx)
}

// A runner runs one part after another in a session of its own, and is the resp.Sink of that.
type runner struct {
	*job
	session *dispatch.Session
	woken   chan struct{}
	reply   []byte
	held    memory.Buffer // the arguments and the reply
	err     error
}

func (j *job) newRunner() *runner {
	s := dispatch.NewSession(partCommands, j.Store, j.Settings)
	r := &runner{job: j, session: s, woken: make(chan struct{}, 1), held: j.Store.Budget.NewBuffer(memory.Work)}
	s.Tx.DB, s.Tx.NoTouch, s.ReadsReplicas, s.Reply.Sink = j.db, j.noTouch, j.readsReplicas, r
	s.SetHost(j.Host, func() {
		select {
		case r.woken <- struct{}{}:
		default:
		}
	})
	r.err = r.held.Grow(j.size)
	return r
}

// close is deferred, so that a bug costs one command and not the server.
func (r *runner) close(err *error) {
	if cause := recover(); cause != nil {
		r.session.Recover(cause)
		*err = command.Error("ERR a part failed; see the server's log")
	}
	r.session.Close()
	r.held.Clear()
}

// run returns a part's reply, which is valid until the next call.
func (r *runner) run(ctx context.Context, part int) ([]byte, error) {
	if err := cmp.Or(r.err, ctx.Err()); err != nil {
		return nil, err
	}
	args := r.argsOf(part)
	args[0], r.reply = []byte(r.command.Name), r.reply[:0] // the caller may know it by another name
	for r.session.Run([][][]byte{args}); r.session.Waiting(); r.session.Continue() {
		select {
		case <-r.woken:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	r.session.Reply.Seal()
	return r.reply, r.err
}

func (r *runner) Stage(piece []byte) {
	if need := len(r.reply) + len(piece); r.err == nil && need > cap(r.reply) {
		if r.err = r.held.Reallocate(r.size + 2*need); r.err == nil {
			r.reply = append(make([]byte, 0, 2*need), r.reply...)
		}
	}
	if r.err == nil {
		r.reply = append(r.reply, piece...)
	}
}

func (r *runner) StageStream(resp.Stream) {
	panic("across: a count is streamed only inside a transaction")
}
func (r *runner) Broken() bool { return r.err != nil }
