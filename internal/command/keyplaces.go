package command

import "github.com/bitloom/bitloom/internal/net/resp"

// Keys says which arguments are keys. The zero value is none.
type Keys struct {
	First, Last, Step int // a negative Last counts from the end
	// Counted means that the argument before First, or else Except, says how many keys follow it.
	Counted bool
	// Listed means that more keys may follow the word KEYS. The command must lock all shards.
	Listed bool
	// Except is an argument between First and Last that is no key, though it is locked as one.
	Except int
}

// The usual places of keys.
var (
	OneKey     = Keys{First: 1, Last: 1, Step: 1}
	TwoKeys    = Keys{First: 1, Last: 2, Step: 1}
	AllKeys    = Keys{First: 1, Last: -1, Step: 1}
	AllButLast = Keys{First: 1, Last: -2, Step: 1}
)

func (k Keys) countAt() int { return max(k.First-1, k.Except) }

// last returns the index of the last key in args.
func (k Keys) last(args [][]byte) int {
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
	further := c.optionKeys(args)
	if replaced := c.Keys.Listed && len(further) > 0 && len(args[c.Keys.First]) == 0; !replaced {
		use := c.firstUse(args)
		for i, last := c.Keys.First, c.Keys.last(args); i <= last; i, use = i+c.Keys.Step, c.uses.rest {
			if i != c.Keys.Except && !visit(args[i], use) {
				return
			}
		}
	}
	for _, key := range further {
		if !visit(key, c.uses.rest) {
			return
		}
	}
}

// hasKeys is false of shard channels, which are only placed like keys.
func (c *Command) hasKeys() bool { return c.Keys.First > 0 && c.Flags&PubSub == 0 }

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
