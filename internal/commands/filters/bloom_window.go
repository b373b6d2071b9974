package filters

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/bitloom/bitloom/internal/base/feature"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/bloomfilter"
	"github.com/bitloom/bitloom/pkg/bloom"
)

// Replayed is the commands that only a log or a primary sends. RedisBloom would ignore the WINDOW of a
// BF.RESERVE, so the journal has BF.RESERVEWINDOW, at which it stops. BF.ADVANCE gives the
// time whenever a filter enters a new quarter of its window, so replayed adds read no clock.
var Replayed = command.Family{Group: "module", ACL: "bloom", Commands: []command.Command{
	{Name: "bf.reservewindow", Arity: 5, Flags: write, Keys: command.OneKey, Use: command.Updates, Replica: needsWindows, Run: replayReserve},
	{Name: "bf.advance", Arity: 3, Flags: command.Write, Keys: command.OneKey, Use: command.Updates, Replica: needsWindows, Run: replayAdvance},
}}

var needsWindows = &command.Replication{Needs: feature.Windows}

const (
	windowWord = "WINDOW"
	// firstOption is the position of the first option of BF.RESERVE.
	firstOption = 4
	// filterTime makes an add use the time that the filter has been advanced to.
	filterTime = 0
)

var errWindowRange = command.Error(fmt.Sprintf("ERR window must be a whole number of seconds from 1 to %d", bloom.MaxWindow))

// asksForWindow reports whether a BF.RESERVE has the option. A key may still be called "window".
func asksForWindow(args [][]byte) bool {
	return slices.ContainsFunc(args[firstOption:], func(arg []byte) bool { return command.IsWord(arg, windowWord) })
}

func needsToReserve(args [][]byte) feature.Set { return feature.Windows.If(asksForWindow(args)) }

func reserveWindowed(c *command.Call) error {
	key, s := parseReserve(c)
	if !c.Args.Word(windowWord) || c.Args.Len() > 1 {
		c.Args.Fail(command.Error("ERR WINDOW cannot be combined with other options"))
	} else if !c.Args.More() {
		c.Args.Fail(errWindowRange)
	}
	if err := createWindowed(c, key, s); err != nil {
		return err
	}
	args := c.Args.All()
	c.Tx.Journal(slices.Concat([][]byte{[]byte("BF.RESERVEWINDOW")}, args[1:firstOption], args[firstOption+1:])...)
	c.Reply.OK()
	return nil
}

func replayReserve(c *command.Call) error {
	key, s := parseReserve(c)
	return createWindowed(c, key, s)
}

// createWindowed reads the seconds, which are the last argument.
func createWindowed(c *command.Call, key keyspace.Key, s bloomSpec) error {
	seconds := c.Args.IntIn(1, bloom.MaxWindow, errWindowRange)
	if err := c.Args.Done(); err != nil {
		return err
	}
	_, err := create(c, key, func() (bloomfilter.Windowed, error) {
		w, err := bloom.NewWindowed(s.capacity, s.errorRate, int(seconds), c.Tx.Reserve)
		if errors.Is(err, bloom.ErrTooLarge) {
			err = errUncreated
		}
		return bloomfilter.Windowed{Windowed: w}, err
	})
	return err
}

func replayAdvance(c *command.Call) error {
	key, at := c.Args.Key(), c.Args.Int()
	if err := c.Args.Done(); err != nil {
		return err
	}
	w, err := required(keyspace.Edit[bloomfilter.Windowed](c.Tx, key))
	if err == nil && w.Advance(at) {
		c.Tx.Changed(key, keyspace.NoEvent)
	}
	return err
}

// editWindowed follows a lookup of a plain filter that failed. It returns a filter with a window
// that has been brought to the present, or else the refusal.
func editWindowed(c *command.Call, key keyspace.Key, refusal error) (bloomfilter.Windowed, error) {
	w, found, _ := keyspace.Edit[bloomfilter.Windowed](c.Tx, key)
	if !found {
		return w, refusal
	}
	if !c.Replaying() && w.Advance(c.Tx.Now()) {
		c.Tx.Journal([]byte("BF.ADVANCE"), key.Name, strconv.AppendInt(nil, c.Tx.Now(), 10))
		c.Tx.Journal(c.Args.All()...) // in a new quarter every add is a change
	}
	return w, nil
}

func addToWindowed(c *command.Call, key keyspace.Key, item []byte, refusal error) error {
	w, err := editWindowed(c, key, refusal)
	if err == nil {
		replyWindowed(c, key, w.AddHash(bloomHash(c, item), filterTime))
	}
	return err
}

func addAllToWindowed(c *command.Call, key keyspace.Key, items [][]byte, refusal error) error {
	w, err := editWindowed(c, key, refusal)
	if err == nil {
		c.Reply.Array(len(items))
		replyWindowed(c, key, w.AddEach(make([]bloom.Outcome, 0, usualBatch), items, filterTime)...)
	}
	return err
}

func replyWindowed(c *command.Call, key keyspace.Key, outcomes ...bloom.Outcome) {
	changed := false
	for _, o := range outcomes {
		c.Reply.Bool(o == bloom.Added)
		changed = changed || o != bloom.Unchanged
	}
	if changed {
		c.Tx.Changed(key, keyspace.NoEvent)
	}
}

// refuseWindowed explains the error of a command that is only for plain filters, if a window is its cause.
func refuseWindowed(c *command.Call, key keyspace.Key, err error, advice string) error {
	if errors.Is(err, keyspace.ErrWrongType) {
		item, _ := c.Tx.GetNoStats(key)
		if _, ok := item.Object.(bloomfilter.Windowed); ok {
			return command.Errorf("ERR '%s' is a filter with a window, %s", command.Excerpt(key.Name), advice)
		}
	}
	return err
}

const (
	cannotMerge = "which cannot be merged"
	cannotDump  = "which RedisBloom's dumps cannot hold; use DUMP and RESTORE"
)
