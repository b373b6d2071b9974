package disktest

import (
	"maps"
	"slices"
	"time"
)

// A node is a file or a directory, as programs see it and as the disk has it.
type node struct {
	data, durable []byte
	clean         int // how much of data no sync would write again
	modified      time.Time

	entries, durableEntries map[string]*node // nil for a file
	unsynced                []change
}

// A change takes a name away, gives one, or does both at once.
type change struct {
	from, to string
	node     *node
}

func (c change) applyTo(entries map[string]*node) {
	if delete(entries, c.from); c.to != "" {
		entries[c.to] = c.node
	}
}

func newDir() *node { return &node{entries: map[string]*node{}, durableEntries: map[string]*node{}} }

func durableFile(data []byte, modified time.Time) *node {
	return &node{data: slices.Clip(data), durable: data, clean: len(data), modified: modified}
}

func (n *node) change(c change) {
	c.applyTo(n.entries)
	n.unsynced = append(n.unsynced, c)
}

func (n *node) write(p []byte) int {
	if len(p) > 0 {
		n.data, n.modified = append(n.data, p...), time.Now()
	}
	return len(p)
}

func (n *node) truncate(size int) {
	n.data, n.clean, n.modified = slices.Clip(n.data[:size]), min(n.clean, size), time.Now()
}

func (n *node) sync() {
	n.durable, n.clean = slices.Concat(n.durable[:n.clean], n.data[n.clean:]), len(n.data)
	n.durableEntries, n.unsynced = maps.Clone(n.entries), nil
}

func (n *node) failSync() {
	n.durable, n.clean = slices.Concat(n.durable[:n.clean], make([]byte, len(n.data)-n.clean)), len(n.data)
}

func (n *node) collect(path string, files map[string]string) {
	if n.entries == nil {
		files[path] = string(n.data)
	}
	for name, child := range n.entries {
		child.collect(path+"/"+name, files)
	}
}
