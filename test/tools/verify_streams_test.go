package tools

import (
	"fmt"
	"strings"
	"testing"
)

func TestVerifyFindsWhereStreamsDiffer(t *testing.T) {
	t.Parallel()
	c := couple{newDesk(t), newDesk(t)}
	var entries strings.Builder
	for i := range 300 {
		fmt.Fprintf(&entries, "XADD s 0-%d n %d\n", i+1, i)
	}
	c.b.script("CONFIG SET stream-node-max-entries 7")
	c.both(entries.String() + "XGROUP CREATE s g 0\nXREADGROUP GROUP g ann STREAMS s >\nCOPY s original")
	c.a.script("XREADGROUP GROUP g ann STREAMS s 0") // which Redis would not replicate
	c.finds()

	for _, plant := range []struct{ onA, onB, finding string }{
		{"XDEL s 0-299", "XDEL s 0-300", "the value within 128 entries from 0-255 differs"},
		{"PING", "XCLAIM s g bob 0 0-200", `what is pending in group "g" within 128 entries from 0-128 differs`},
		{"PING", "XGROUP CREATE s h $", "the list of groups and their last IDs differs"},
		{"PING", "XSETID s 5", "the summary is 300 entries up to 0-300 on A and 300 entries up to 5-0 on B"},
	} {
		c.both("COPY original s REPLACE")
		c.a.script(plant.onA)
		c.b.script(plant.onB)
		c.finds(`different db0 "s": ` + plant.finding)
	}
}
