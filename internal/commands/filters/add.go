package filters

import (
	"fmt"
	"slices"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// An outcome is what became of one item that was to be added.
type outcome uint8

const (
	present outcome = iota
	added
	// The rest are refusals.
	noMemory
	bloomFull
	bloomStuck
	cuckooFull
)

// usualBatch is how many outcomes a command can keep without allocating.
const usualBatch = 1024

var refusals = [...]error{
	noMemory:   command.ErrOOM,
	bloomFull:  command.Error("ERR non scaling filter is full"),
	bloomStuck: command.Error("ERR problem inserting into filter"),
	cuckooFull: command.Error("Filter is full"),
}

func outcomeOf(isNew bool) outcome {
	if isNew {
		return added
	}
	return present
}

func (o outcome) refused() bool { return o > added }

// reply writes the outcome as a boolean or an error.
func (o outcome) reply(c *command.Call) {
	if o == noMemory {
		c.FailReplay(refusals[o])
	}
	if o.refused() {
		c.Reply.Error(refusals[o].Error())
	} else {
		c.Reply.Bool(o == added)
	}
}

// A spec says how to make a filter for a key that has none.
type spec[F filter] interface {
	build(c *command.Call) (F, error)
	// commands returns the prefix of the filter's commands, and the arguments of a
	// RESERVE that makes the same filter, or nil if none can.
	commands() (prefix string, reserveArgs []any)
}

// open returns the filter to add to. With no spec, it must exist. It must pass the
// check, and a new one that does not is never stored.
func open[F filter, S spec[F]](c *command.Call, key keyspace.Key, ifMissing *S, check func(F) error) (f F, created bool, err error) {
	f, found, err := keyspace.Edit[F](c.Tx, key)
	if found || err != nil || ifMissing == nil {
		if f, err = required(f, found, err); err == nil {
			err = check(f)
		}
		return f, false, err
	}
	f, err = createFrom(c, key, *ifMissing, check)
	return f, err == nil, err
}

func createFrom[F filter](c *command.Call, key keyspace.Key, s spec[F], check func(F) error) (F, error) {
	f, err := create(c, key, func() (F, error) {
		f, err := s.build(c)
		if err == nil {
			err = check(f)
		}
		return f, err
	})
	if err == nil && c.Tx.Journaling() {
		journalCreation(c, key, f, s)
	}
	return f, err
}

// anyFilter is the check that every filter passes.
func anyFilter[F filter](F) error { return nil }

// reserveFrom is createFrom as a whole command.
func reserveFrom[F filter](c *command.Call, key keyspace.Key, s spec[F]) error {
	if _, err := createFrom(c, key, s, anyFilter); err != nil {
		return err
	}
	c.Reply.OK()
	return nil
}

// journalCreation spells out a filter's shape, since whoever replays the journal
// may have other defaults.
func journalCreation[F filter](c *command.Call, key keyspace.Key, f F, s spec[F]) {
	prefix, reserveArgs := s.commands()
	if reserveArgs == nil || readsAsOption(key.Name) {
		c.Tx.Journal([]byte(prefix+"LOADCHUNK"), key.Name, fmt.Append(nil, headerIterator), f.Header())
		return
	}
	args := [][]byte{[]byte(prefix + "RESERVE"), key.Name}
	for _, arg := range reserveArgs {
		args = append(args, fmt.Append(nil, arg))
	}
	c.Tx.Journal(args...)
}

// announceAdds reports the outcomes of the items, which end the command, to the
// keyspace. An item that was refused is left out of the journal, because whoever
// replays it might take it.
func announceAdds(c *command.Call, key keyspace.Key, created bool, items [][]byte, outcomes ...outcome) {
	if !slices.Contains(outcomes, added) {
		return
	}
	c.Tx.Changed(key, keyspace.NoEvent)
	if !c.Tx.Journaling() || !created && !slices.ContainsFunc(outcomes, outcome.refused) {
		return // the command stands as it was sent
	}
	args := c.Args.All()
	args = slices.Clone(args[:len(args)-len(items)])
	for i, o := range outcomes {
		if o == added {
			args = append(args, items[i])
		}
	}
	c.Tx.Journal(args...)
}
