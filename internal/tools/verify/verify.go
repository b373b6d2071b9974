// Package verify compares two live servers.
//
// A key is compared in pieces: its type, its expiry, and the windows or members of its
// value. So memory stays bounded, and a key that is always being written is still judged
// by the pieces that are at rest.
//
// Both servers are asked for a piece twice. If all four answers agree, there was a moment
// at which both held the same, and the piece is done. Any other piece is a doubt, which is
// read again until it agrees, or has rested unequal for longer than a write can be under way.
package verify

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"sync"
	"time"

	"github.com/bitloom/bitloom/internal/base/hashslot"
	"github.com/bitloom/bitloom/internal/tools/cli"
)

const defaultWait = 2 * time.Second

// Tool is the subcommand.
var Tool = cli.Tool{
	Name:    "verify",
	Summary: "Compares two live servers key by key, and lists the differences.",
	Syntax:  "--url A --against B [--match PATTERN]",
	Details: `It compares types, values and expiry times in every database, unless a URL names one,
and changes no data. With no database or pattern named, it compares the libraries of functions too.
Each key or library that it cannot vouch for gets a line:

  different   it stayed unequal while nothing was changing it
  unsettled   it never came to rest, or a replica never caught up; try again with --pause
  unchecked   it has a type that cannot be compared

The exit status is 0 if there is no such line, 1 if a key is different or the comparison failed,
and 3 if keys are only unsettled or unchecked.`,
	Required: []string{"against"},
	Define: func(flags *flag.FlagSet) cli.Action {
		var o options
		flags.StringVar(&o.against, "against", "", "the other server's `URL`")
		flags.StringVar(&o.pattern, "match", "*", "the keys to compare, as a `PATTERN` of SCAN's")
		flags.DurationVar(&o.wait, "wait", defaultWait, "the longest `TIME` between a write reaching one server and the other")
		flags.DurationVar(&o.slack, "slack", 0, "the `TIME` by which expiry may differ, if a client writes to both servers")
		flags.DurationVar(&o.pause, "pause", 0, "the `TIME` for which a primary may be made to hold its writes, to decide busy keys")
		return o.run
	},
}

type options struct {
	against, pattern   string
	wait, slack, pause time.Duration
}

func (o *options) run(ctx context.Context, a *cli.Server, _ []string) error {
	if o.wait < 0 || o.slack < 0 || o.pause < 0 {
		return errors.New("--wait, --slack and --pause cannot be negative")
	}
	b, err := cli.Connect(ctx, "--against", o.against)
	if err != nil {
		return err
	}
	defer b.Close()
	return o.compareAll(ctx, a, b)
}

// FindDifferences compares as the subcommand does by default, but does not fail for keys that it cannot confirm.
func FindDifferences(ctx context.Context, a, b *cli.Server) error {
	o := options{pattern: "*", wait: defaultWait}
	if err := o.compareAll(ctx, a, b); !errors.Is(err, unconfirmedError{}) {
		return err
	}
	return nil
}

func (o *options) compareAll(ctx context.Context, a, b *cli.Server) error {
	primariesA, errA := a.Primaries(ctx)
	primariesB, errB := b.Primaries(ctx)
	if err := cmp.Or(errA, errB); err != nil {
		return err
	}
	c := comparison{options: o, clustered: a.Clustered() || b.Clustered()}
	announce := sync.OnceFunc(func() { fmt.Printf("A is %s and B is %s\n", a.URL, b.URL) })
	covered := 0
	for _, nodeA := range primariesA {
		for _, nodeB := range primariesB {
			shared := c.shareSlots(nodeA, nodeB)
			if shared == 0 {
				continue
			}
			covered += shared
			if err := c.compare(ctx, pair{newServer("A", nodeA, a.NamesDB), newServer("B", nodeB, b.NamesDB)}, announce); err != nil {
				return err
			}
		}
	}
	if covered != hashslot.Count {
		return errors.New("not every slot has exactly one primary, so some keys were not compared; is a cluster resharding?")
	}
	if c.tally.keys == 0 && o.pattern != "*" {
		return fmt.Errorf("no key matches %q on either server", o.pattern)
	}
	return c.tally.conclude()
}

// shareSlots keeps the comparison to the slots that both nodes have, and counts them.
func (c *comparison) shareSlots(a, b cli.Primary) (count int) {
	for slot := range c.slots {
		c.slots[slot] = a.Slots[slot] && b.Slots[slot]
		if c.slots[slot] {
			count++
		}
	}
	return count
}

// compare compares two servers, or one node of each side. It calls ready once it has accepted them.
func (c *comparison) compare(ctx context.Context, servers pair, ready func()) error {
	c.servers = servers
	defer servers.close()
	databases, err := servers.introduce(ctx)
	if err != nil {
		return err
	}
	if c.pause > 0 {
		if c.primary, err = servers.primary(ctx); err != nil {
			return err
		}
	}
	ready()
	for _, numbers := range databases {
		if err := c.database(ctx, numbers); err != nil {
			return err
		}
	}
	if c.pattern != "*" || servers[0].namesDB || servers[1].namesDB {
		return nil
	}
	return c.libraries(ctx)
}
