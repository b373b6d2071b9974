package hyperloglog

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/pkg/hll"
)

// CountAsSketch is PFCOUNT for one part of the data. It replies with the union of its keys, since an
// element may be in several parts.
var CountAsSketch = command.Command{Name: "pfcount", Arity: -2, Flags: command.ReadOnly, Keys: command.AllKeys, Run: func(c *command.Call) error {
	union := unions.Get()
	defer unions.Put(union)
	if err := gather(c, union); err != nil {
		return err
	}
	WriteSketch(c.Reply, union)
	return nil
}}

// WriteSketch writes a union as the string of a HyperLogLog.
func WriteSketch(w *resp.Writer, union *hll.Union) {
	sketch := hll.New()
	sketch.MakeDense()
	sketch.Merge(union)
	w.BulkFunc(sketch.Len(), sketch.AppendBytes)
}

// WriteCount writes PFCOUNT's reply for a union.
func WriteCount(w *resp.Writer, union *hll.Union) error {
	n, err := union.Count()
	if err != nil {
		return errCorrupt
	}
	w.Int64(n)
	return nil
}
