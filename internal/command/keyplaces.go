package command

import (
	"iter"

	"github.com/bitloom/bitloom/internal/net/resp"
)

// Keys says which arguments are keys. The zero value is none.
type Keys struct {
	First, Last, Step int // a negative Last counts from the end
	// Counted means that the argument before First, or else Except, says how many keys follow it.
	Counted bool
	// Except is an argument after First that is no key.
	Except int
	// Find is for keys that words place, as STREAMS or STORE do. It is given the keys that the
	// fields above place, and returns all of them as up to two ranges. Those are cut to the arguments.
	Find func(args [][]byte, fixed KeyRange) (first, second KeyRange)
	// More is for any number of options with keys. It is given the index after some
	// keys, and returns the next ones, or an empty range if there are no more.
	More func(args [][]byte, from int) KeyRange
}

// A KeyRange is the arguments from the index From up to, but not including, To.
type KeyRange struct{ From, To int }

// The usual places of keys.
var (
	OneKey     = Keys{First: 1, Last: 1, Step: 1}
	TwoKeys    = Keys{First: 1, Last: 2, Step: 1}
	AllKeys    = Keys{First: 1, Last: -1, Step: 1}
	AllButLast = Keys{First: 1, Last: -2, Step: 1}
)

// Any reports whether a call can have keys.
func (k *Keys) Any() bool { return k.First > 0 || k.Find != nil }

// Single returns the index of the key, if every call has exactly one and in the same place.
func (k *Keys) Single() (index int, ok bool) {
	return k.First, k.First > 0 && k.First == k.Last && k.Find == nil && k.More == nil
}

// Indexes yields the index of each key in args, in ascending order and without allocating.
// The arguments start with the command's name and have the right number.
func (k *Keys) Indexes(args [][]byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, r := range k.ranges(args) {
			for ; r.From < r.To; r = k.after(args, r) {
				for i := r.From; i < min(r.To, len(args)); i += max(k.Step, 1) {
					if i != k.Except && !yield(i) {
						return
					}
				}
			}
		}
	}
}

func (k *Keys) after(args [][]byte, r KeyRange) KeyRange {
	if k.More == nil {
		return KeyRange{}
	}
	return k.More(args, r.To)
}

func (k *Keys) ranges(args [][]byte) (ranges [2]KeyRange) {
	if k.First > 0 {
		ranges[0] = KeyRange{k.First, k.last(args) + 1}
	}
	if k.Find != nil {
		ranges[0], ranges[1] = k.Find(args, ranges[0])
	}
	return ranges
}

func (k *Keys) countAt() int { return max(k.First-1, k.Except) }

// last returns the index of the last key that the fixed fields place.
func (k *Keys) last(args [][]byte) int {
	switch {
	case k.Counted:
		count, _ := resp.ParseInt(args[k.countAt()])
		return min(k.countAt()+1+int(min(max(count, 0), int64(len(args))))*k.Step, len(args)) - 1
	case k.Last < 0:
		return len(args) + k.Last
	}
	return min(k.Last, len(args)-1)
}

// VisitKeys calls visit with each key among args, and its use, until it returns false.
// The arguments start with the command's name and have the right number.
func (c *Command) VisitKeys(args [][]byte, visit func(key []byte, use KeyUse) bool) {
	if !c.hasKeys() || c.Flags&Scripted != 0 && !c.countsItsKeys(args) { // a script may have none
		return
	}
	use, others := c.KeyUses()
	if c.UseIn != nil {
		use = c.UseIn(args)
	}
	for i := range c.Keys.Indexes(args) {
		if !visit(args[i], use) {
			return
		}
		use = others
	}
}

// hasKeys is false of shard channels, which are only placed like keys.
func (c *Command) hasKeys() bool {
	return c.Keys.Any() && c.Flags&PubSub == 0
}

// KeysIn returns the keys among args, which start with the command's name.
func (c *Command) KeysIn(args [][]byte) (keys [][]byte, err error) {
	switch {
	case !c.hasKeys():
		return nil, Error("ERR The command has no key arguments")
	case !c.accepts(len(args)):
		return nil, Error("ERR Invalid number of arguments specified for command")
	}
	c.VisitKeys(args, func(key []byte, _ KeyUse) bool {
		keys = append(keys, key)
		return true
	})
	if c.Keys.Counted && c.Flags&Scripted == 0 && !c.countsItsKeys(args) {
		return nil, Error("ERR Invalid arguments specified for command")
	}
	return keys, nil
}

// countsItsKeys reports whether the count is positive, and as many keys follow it.
func (c *Command) countsItsKeys(args [][]byte) bool {
	count, _ := resp.ParseInt(args[c.Keys.countAt()])
	room := (len(args) - 1 - c.Keys.countAt()) / c.Keys.Step
	return count > 0 && count <= int64(room)
}
