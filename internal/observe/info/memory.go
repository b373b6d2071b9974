package info

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/memory"
)

func memoryUsage(c *command.Call) error {
	key := c.Args.Key()
	for c.Args.Word("SAMPLES") { // every value knows its size, so nothing is sampled
		if c.Args.Int() < 0 {
			c.Args.Fail(command.ErrSyntax)
		}
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	if size, found := c.Tx.MemoryUsage(key); found {
		c.Reply.Int(size)
	} else {
		c.Reply.Null()
	}
	return nil
}

func (s *Source) memoryStats(c *command.Call) error {
	keys, data, used := c.Tx.Databases().CountAll(), s.Store.Budget.Data(), s.Store.Budget.Used()
	figures := []struct {
		name  string
		value int64
	}{
		{"peak.allocated", s.notePeak(used).peakMemory}, {"total.allocated", used},
		{"clients.normal", used - data}, {"overhead.total", used - data},
		{"keys.count", keys}, {"keys.bytes-per-key", data / max(keys, 1)}, {"dataset.bytes", data},
		{"allocator.resident", memory.Resident()}, {"fragmentation.bytes", memory.Resident() - used},
	}
	c.Reply.Map(len(figures))
	for _, figure := range figures {
		c.Reply.BulkString(figure.name)
		c.Reply.Int64(figure.value)
	}
	return nil
}

func (s *Source) memoryDoctor(c *command.Call) error {
	budget := s.Store.Budget
	text := fmt.Sprintf("Data holds %s and clients' buffers %s. The process has taken %s of the %s that it may use.\n",
		humanBytes(budget.Data()), humanBytes(budget.Used()-budget.Data()), humanBytes(memory.Resident()), humanBytes(budget.Machine()))
	if s.Store.Full() {
		text += "Memory is full: commands that add data are refused.\n"
	}
	c.Reply.Text(text)
	return nil
}

func allocatorStats(c *command.Call) error {
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	c.Reply.Text(fmt.Sprintf("heap_alloc:%d\nheap_inuse:%d\nheap_idle:%d\nheap_released:%d\nheap_objects:%d\n"+
		"stack_inuse:%d\nnext_gc:%d\ngc_cycles:%d\n",
		m.HeapAlloc, m.HeapInuse, m.HeapIdle, m.HeapReleased, m.HeapObjects, m.StackInuse, m.NextGC, m.NumGC))
	return nil
}

func memoryPurge(c *command.Call) error {
	debug.FreeOSMemory()
	c.Reply.OK()
	return nil
}
