package scripts

import (
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/sandbox"
)

// An output collects a long reply within the script's memory.
type output struct {
	machine *sandbox.Machine
	staged  []byte
	err     error // why the script must end
}

func (o *output) Write(piece []byte) (int, error) {
	if size := len(o.staged) + len(piece); o.err == nil && size > cap(o.staged) {
		if o.err = o.machine.Spend(size + size/2); o.err == nil {
			o.staged = append(make([]byte, 0, size+size/2), o.staged...)
		}
	}
	if o.err != nil {
		return 0, o.err
	}
	o.staged = append(o.staged, piece...)
	return len(piece), nil
}

func (o *output) Stage(piece []byte) { _, _ = o.Write(piece) } // it keeps the error

func (o *output) StageStream(s resp.Stream) {
	defer s.Release()
	_, _ = s.WriteTo(o)
}

func (o *output) Broken() bool { return o.err != nil }

// take returns all that has been written to w. If that did not fit, the script has been stopped.
func (o *output) take(w *resp.Writer) (reply []byte) {
	if reply = w.Take(); o.staged != nil {
		o.Stage(reply)
		reply = o.staged
	}
	o.staged, o.err = nil, nil
	return reply
}
