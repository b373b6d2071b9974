// Package takeover moves a live Redis Cluster to a Bitloom cluster.
//
// One Bitloom primary takes the slots of each Redis primary, and follows it as a replica. At the cutover
// Redis holds its writes until the copies are level, and then all of them are promoted in one change.
package takeover

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"time"

	"github.com/bitloom/bitloom/internal/tools/cli"
	"github.com/bitloom/bitloom/internal/tools/verify"
)

// Tool is the subcommand.
var Tool = cli.Tool{
	Name:    "cluster",
	Summary: "Moves a live Redis Cluster over, with cluster import.",
	Syntax:  "import --from URL [--cutover]",
	Details: `The Bitloom cluster at --url must be empty, and have as many primaries as Redis or more.
They take Redis's slots, copy its keys, and follow its writes. The two are then compared.
It is safe to run again, and only --cutover changes anything in Redis.

With --cutover, Redis then stops taking writes and Bitloom begins to. Point the
clients at Bitloom, and shut Redis down within a day, when its pause ends.`,
	Required: []string{"from"},
	Operand:  "the word import",
	Define: func(flags *flag.FlagSet) cli.Action {
		var o options
		flags.StringVar(&o.from, "from", "", "the `URL` of any node of the Redis Cluster")
		flags.BoolVar(&o.cutover, "cutover", false, "pause Redis's writes, and let Bitloom take them")
		flags.DurationVar(&o.wait, "wait", 30*time.Second, "the longest `TIME` to wait for a link to Redis, or at the cutover for its last writes")
		return o.run
	},
}

type options struct {
	from    string
	cutover bool
	wait    time.Duration
}

func (o *options) run(ctx context.Context, target *cli.Server, operands []string) error {
	if len(operands) != 1 || operands[0] != "import" {
		return errors.New("the only command is bitloom cluster import")
	}
	if o.wait <= 0 {
		return errors.New("--wait must be positive")
	}
	source, err := cli.Connect(ctx, "--from", o.from)
	if err != nil {
		return err
	}
	defer source.Close()
	if !source.Clustered() || !target.Clustered() {
		return errors.New("--from and --url must both be in cluster mode; one server is moved with REPLICAOF")
	}
	m := &move{source: source, target: target, wait: o.wait}
	for _, step := range []func(context.Context) error{m.pairUp, m.follow, m.awaitCopies} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	if err := verify.FindDifferences(ctx, source, target); err != nil {
		return err
	}
	if !o.cutover {
		_, err = fmt.Println("Bitloom follows Redis, and refuses writes. To switch, run this again with --cutover.")
		return err
	}
	if err := m.cutOver(ctx); err != nil {
		return err
	}
	_, err = fmt.Println("Bitloom takes writes now, and Redis holds them for a day. Point the clients at Bitloom, and shut Redis down.")
	return err
}
