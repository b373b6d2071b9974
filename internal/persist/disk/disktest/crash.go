package disktest

import (
	"maps"
	"math/rand/v2"
	"slices"
)

// A Loss is what one power cut does to whatever was not synced.
type Loss struct {
	Name string
	// Data returns what is left of a file's unsynced bytes. If that is nothing, the
	// file is as it was last synced.
	Data func(unsynced []byte) []byte
	// Keep says whether one creation, renaming or removal survives.
	Keep func() bool
}

// Everything is the loss of all that was not synced.
var Everything = Loss{"all lost", dropped, func() bool { return false }}

func dropped([]byte) []byte { return nil }

// Losses returns each kind of power cut.
func Losses(random *rand.Rand) []Loss {
	always, sometimes := func() bool { return true }, func() bool { return random.IntN(2) == 0 }
	torn := func(p []byte) []byte { return p[:random.IntN(len(p)+1)] }
	zeroed := func(p []byte) []byte {
		kept := make([]byte, len(p))
		copy(kept, torn(p))
		return kept
	}
	return []Loss{
		Everything,
		{"names kept, data lost", dropped, always},
		{"some names kept, data torn", torn, sometimes},
		{"some names kept, data zeroed", zeroed, sometimes},
	}
}

// AfterPowerCut returns what would be found if the power went now.
func (f *FS) AfterPowerCut(loss Loss) *FS {
	f.mu.Lock()
	defer f.mu.Unlock()
	return &FS{root: f.root.afterPowerCut(loss)}
}

func (n *node) afterPowerCut(loss Loss) *node {
	if n.entries == nil {
		if kept := loss.Data(n.data[n.clean:]); len(kept) > 0 {
			return durableFile(slices.Concat(n.durable[:n.clean], kept), n.modified)
		}
		return durableFile(n.durable, n.modified)
	}
	entries := maps.Clone(n.durableEntries)
	for _, c := range n.unsynced {
		if loss.Keep() {
			c.applyTo(entries)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) { // in order, so that a seed repeats
		entries[name] = entries[name].afterPowerCut(loss)
	}
	return &node{entries: entries, durableEntries: maps.Clone(entries)}
}

// AfterKill returns what would be found if only the process died now. What it had
// not synced is there, and a power cut can still take it.
func (f *FS) AfterKill() *FS {
	f.mu.Lock()
	defer f.mu.Unlock()
	return &FS{root: f.root.clone(map[*node]*node{nil: nil})}
}

func (n *node) clone(clones map[*node]*node) *node {
	if twin, done := clones[n]; done {
		return twin
	}
	twin := *n
	clones[n] = &twin
	twin.data, twin.unsynced = slices.Clip(n.data), slices.Clone(n.unsynced)
	twin.entries, twin.durableEntries = maps.Clone(n.entries), maps.Clone(n.durableEntries)
	for _, entries := range []map[string]*node{twin.entries, twin.durableEntries} {
		for name, child := range entries {
			entries[name] = child.clone(clones)
		}
	}
	for i, c := range twin.unsynced {
		twin.unsynced[i].node = c.node.clone(clones)
	}
	return &twin
}
