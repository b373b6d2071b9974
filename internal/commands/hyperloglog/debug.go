package hyperloglog

import (
	"bytes"
	"fmt"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/pkg/hll"
)

func debug(c *command.Call) error {
	action, key := c.Args.Bytes(), c.Args.Key()
	sketch, err := edit(c.Tx, key)
	switch {
	case err != nil:
		return err
	case sketch == nil:
		return command.Error("ERR The specified key does not exist")
	case command.IsWord(action, "GETREG"):
		makeDense(c, sketch)
		replyRegisters(c, sketch)
	case command.IsWord(action, "DECODE"):
		return replyRuns(c, sketch)
	case command.IsWord(action, "ENCODING"):
		c.Reply.Status(encoding(sketch))
	case command.IsWord(action, "TODENSE"):
		c.Reply.Bit(makeDense(c, sketch))
	default:
		return command.Errorf("ERR Unknown PFDEBUG subcommand '%s'", command.Excerpt(action))
	}
	return nil
}

// makeDense reports whether the sketch was sparse. As in Redis, the change is
// journalled but does not disturb WATCH.
func makeDense(c *command.Call, sketch *hll.Sketch) bool {
	if sketch.IsDense() {
		return false
	}
	sketch.MakeDense()
	c.Tx.Journal(c.Args.All()...)
	return true
}

func encoding(sketch *hll.Sketch) string {
	if sketch.IsDense() {
		return "dense"
	}
	return "sparse"
}

func replyRegisters(c *command.Call, sketch *hll.Sketch) {
	var union hll.Union
	union.Add(sketch)
	c.Reply.Array(hll.Registers)
	for i := range hll.Registers {
		c.Reply.Int(union.Register(i))
	}
}

func replyRuns(c *command.Call, sketch *hll.Sketch) error {
	if sketch.IsDense() {
		return command.Error("ERR HLL encoding is not sparse")
	}
	var text []byte
	for run := range sketch.Runs() {
		switch {
		case run.Rank > 0:
			text = fmt.Appendf(text, "v:%d,%d ", run.Rank, run.Span)
		case run.Bytes == 1:
			text = fmt.Appendf(text, "z:%d ", run.Span)
		default:
			text = fmt.Appendf(text, "Z:%d ", run.Span)
		}
	}
	c.Reply.Bulk(bytes.TrimSpace(text))
	return nil
}
