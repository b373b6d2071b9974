package across

import (
	"bytes"
	"sync"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/hyperloglog"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/pkg/hll"
)

const errUnlike command.Error = "ERR the parts' replies cannot be added up; do all nodes run the same version?"

var lineEnd = []byte("\r\n")

// A total combines the parts' replies: nested arrays of counts, which have one shape, or else HyperLogLogs.
type total struct {
	mu sync.Mutex
	// lines has an element for each line of a reply: a count, or the complement of an array's length.
	lines  []int64
	union  *hll.Union
	memory memory.Buffer
}

// add takes a reply in RESP2. After an error the total is of no use.
func (t *total) add(reply []byte) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if bytes.HasPrefix(reply, []byte("$")) {
		return t.merge(reply)
	}
	first, count := t.lines == nil, bytes.Count(reply, lineEnd)
	if first {
		if err := t.memory.Grow(8 * count); err != nil {
			return err
		}
		t.lines = make([]int64, count)
	}
	if count != len(t.lines) || t.union != nil {
		return errUnlike
	}
	due := int64(1) // elements
	for at := range t.lines {
		var line []byte
		line, reply, _ = bytes.Cut(reply, lineEnd)
		n, ok := resp.ParseInt(line[min(1, len(line)):])
		switch {
		case !ok || n < 0 || due == 0:
			return errUnlike
		case line[0] == ':' && t.lines[at] >= 0 && t.lines[at]+n >= 0:
			t.lines[at], due = t.lines[at]+n, due-1
		case line[0] == '*' && n < int64(count) && (first || t.lines[at] == ^n):
			t.lines[at], due = ^n, due-1+n
		default:
			return errUnlike
		}
	}
	if due != 0 || len(reply) > 0 {
		return errUnlike
	}
	return nil
}

func (t *total) merge(reply []byte) error {
	_, text, _ := bytes.Cut(reply, lineEnd)
	sketch, err := hll.Parse(bytes.TrimSuffix(text, lineEnd))
	if err != nil || t.lines != nil {
		return errUnlike
	}
	if t.union == nil {
		t.union = new(hll.Union)
	}
	t.union.Add(sketch)
	return nil
}

// write writes what add would take as the same total, and nothing if there has been no part.
func (t *total) write(w *resp.Writer) {
	if t.union != nil {
		hyperloglog.WriteSketch(w, t.union)
	}
	for _, n := range t.lines {
		if n < 0 {
			w.Array(int(^n))
		} else {
			w.Int64(n)
		}
	}
}

// reply answers as the command itself would.
func (t *total) reply(c *command.Call) error {
	if t.union != nil {
		return hyperloglog.WriteCount(c.Reply, t.union)
	}
	t.write(c.Reply)
	return nil
}
