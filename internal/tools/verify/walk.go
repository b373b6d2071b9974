package verify

import (
	"context"
	"fmt"
	"slices"

	"github.com/bitloom/bitloom/internal/base/hashslot"
	"github.com/bitloom/bitloom/internal/tools/cli"
)

// A comparison is one run of the tool.
type comparison struct {
	*options
	servers pair
	primary *server // nil without --pause
	doubts  []*piece
	tally   tally

	clustered bool
	slots     [hashslot.Count]bool // those that both servers have
}

// database compares the keys of A, and then those that only B has.
func (c *comparison) database(ctx context.Context, numbers [2]int) error {
	var sizes [2]int64
	if err := c.servers.each(ctx, func(side int, s *server) error {
		s.ask(func(any) {}, "SELECT", numbers[side])
		s.ask(func(reply any) { sizes[side] = number(reply) }, "DBSIZE")
		return nil
	}); err != nil {
		return fmt.Errorf("database %d: %w", numbers[0], err)
	}
	c.tally.db = numbers[0]
	progress := cli.StartProgress(fmt.Sprint("Comparing db", numbers[0]), sizes[0]+sizes[1])
	defer progress.Close()
	for _, s := range c.servers {
		for cursor, more := uint64(0), true; more; more = cursor != 0 {
			names, next, err := s.conn.Scan(ctx, cursor, c.pattern, batchLen).Result()
			if err != nil {
				return fmt.Errorf("server %s: SCAN: %w", s.name, err)
			}
			names = slices.DeleteFunc(names, func(name string) bool { return !c.slots[hashslot.Of([]byte(name))] })
			if err := c.compareKeys(ctx, s, names); err != nil {
				return err
			}
			progress.Add(batchLen)
			cursor = next
		}
	}
	for len(c.doubts) > 0 {
		if err := c.settle(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (c *comparison) compareKeys(ctx context.Context, from *server, names []string) error {
	var keys []*key
	add := func(name string) { keys = append(keys, &key{name: name}) }
	if a := c.servers[0]; from == a {
		for _, name := range names {
			add(name)
		}
	} else if c.clustered { // a command may name keys of only one slot
		for one := range slices.Chunk(names, 1) {
			a.askMissing(one, add)
		}
	} else {
		a.askMissing(names, add)
	}
	if err := c.servers.flush(ctx); err != nil {
		return err
	}
	c.tally.keys += len(keys)
	keys, err := c.glance(ctx, keys)
	if err != nil {
		return err
	}
	pieces := make([]*piece, len(keys))
	for i, k := range keys {
		pieces[i] = &piece{key: k, place: place{aspect: keyType}}
	}
	return c.examine(ctx, pieces)
}

// askMissing visits the names that s lacks. Usually there is none, which one command shows.
func (s *server) askMissing(names []string, visit func(name string)) {
	if len(names) == 0 {
		return
	}
	args := []any{"EXISTS"}
	for _, name := range names {
		args = append(args, name)
	}
	s.ask(func(count any) {
		switch half := len(names) / 2; int(number(count)) {
		case len(names):
		case 0:
			for _, name := range names {
				visit(name)
			}
		default:
			s.askMissing(names[:half], visit)
			s.askMissing(names[half:], visit)
		}
	}, args...)
}

// A listing is the progress of both servers through the places of one value.
type listing struct {
	key     *key
	list    lister
	cursors [2]uint64
	done    [2]bool
	found   [2][]place
}

// explore examines the rest of the keys whose types have been found equal.
func (c *comparison) explore(ctx context.Context, types []*piece) error {
	var pieces []*piece
	var listings []*listing
	for _, p := range types {
		kind := p.facts[0].value
		if list := listerOf(kind); list != nil {
			listings = append(listings, &listing{key: p.key, list: list})
			pieces = append(pieces, &piece{key: p.key, place: place{aspect: keyExpiry}})
		} else if kind != noType {
			c.tally.report(p.key, unchecked, "the type "+kind+" cannot be compared")
		}
	}
	for len(listings) > 0 {
		if err := c.servers.each(ctx, func(side int, s *server) error {
			for _, l := range listings {
				l.askPage(side, s)
			}
			return nil
		}); err != nil {
			return err
		}
		for _, l := range listings {
			pieces = l.appendPage(pieces)
		}
		if err := c.examine(ctx, pieces); err != nil {
			return err
		}
		pieces, listings = nil, slices.DeleteFunc(listings, (*listing).finished)
	}
	return nil
}

func (l *listing) askPage(side int, s *server) {
	if l.done[side] {
		return
	}
	l.done[side] = true // unless there is an answer
	l.list(s, l.key.name, l.cursors[side], func(next uint64, places ...place) {
		l.cursors[side], l.done[side], l.found[side] = next, next == 0, append(l.found[side], places...)
	})
}

// appendPage takes the places that either server has found, each once.
func (l *listing) appendPage(pieces []*piece) []*piece {
	seen := map[place]bool{}
	for _, p := range append(l.found[0], l.found[1]...) {
		if !seen[p] {
			seen[p], pieces = true, append(pieces, &piece{key: l.key, place: p})
		}
	}
	l.found = [2][]place{}
	return pieces
}

func (l *listing) finished() bool { return l.done[0] && l.done[1] || l.key.verdict == different }
