// Package demo fills a server with two years of made-up users.
package demo

import (
	"context"
	"flag"
	"fmt"
	"strings"
	"time"

	"github.com/bitloom/bitloom/internal/tools/cli"
)

const (
	ownKeys = "bitloom-demo:"
	// These days get no keys, to show what a report does about them.
	outageDay, outageDays = 588, 3
	// visitorDays is how many of the last days have a HyperLogLog.
	visitorDays = 30
)

var firstDay = time.Date(2024, time.July, 1, 0, 0, 0, 0, time.UTC)

// Tool is the subcommand.
var Tool = cli.Tool{
	Name:    "demo",
	Summary: "Fills a server with two synthetic years, for the dashboard.",
	Syntax:  "[--seed N]",
	Details: `It writes daily bitmaps of logins, signups, carts and purchases up to June 2026,
with three days missing; segments by platform and plan; and a month of
HyperLogLogs. It touches only keys that begin with ` + ownKeys,
	Define: func(flags *flag.FlagSet) cli.Action {
		seed := flags.Uint64("seed", 1, "the same `N` gives the same users")
		return func(ctx context.Context, server *cli.Server, _ []string) error { return run(ctx, server, *seed) }
	},
}

func run(ctx context.Context, server *cli.Server, seed uint64) error {
	users, prefix := newPopulation(seed), ownKeys
	if server.Clustered() { // a report reads many of the keys in one command
		prefix += "{shop}:"
	}
	if err := write(ctx, server, prefix, users); err != nil {
		return err
	}
	_, err := fmt.Printf(`Wrote %[1]d days of %[2]d synthetic users to %[3]s*. To look at them:

  bitloom dashboard --url '%[4]s' --title 'A synthetic shop' \
    --keys '%[3]slogin:%%Y%%m%%d' --cohorts first-seen \
    --segments '%[3]splatform:*' --segments '%[3]splan:*' \
    --funnel '%[3]ssignup:%%Y%%m%%d,%[3]scart:%%Y%%m%%d,%[3]spurchase:%%Y%%m%%d'

To print a month of HyperLogLogs:

  bitloom report --url '%[4]s' --keys '%[3]svisitors:%%Y%%m%%d'
`, days, users.joined, prefix, strings.ReplaceAll(server.URL, "'", `'\''`))
	return err
}

func write(ctx context.Context, server *cli.Server, prefix string, users *population) error {
	progress := cli.StartProgress("Simulating", days)
	defer progress.Close()
	for day := range days {
		e := users.live(day)
		progress.Add(1)
		if outageDay <= day && day < outageDay+outageDays {
			continue
		}
		date, pipe := firstDay.AddDate(0, 0, day).Format(":20060102"), server.Pipeline()
		pipe.MSet(ctx, prefix+"login"+date, []byte(e.login), prefix+"signup"+date, []byte(e.signup),
			prefix+"cart"+date, []byte(e.cart), prefix+"purchase"+date, []byte(e.purchase))
		if day >= days-visitorDays {
			var visitors []any
			for range 2000 + users.random.IntN(1000) {
				visitors = append(visitors, users.random.IntN(40_000))
			}
			pipe.Del(ctx, prefix+"visitors"+date)
			pipe.PFAdd(ctx, prefix+"visitors"+date, visitors...)
		}
		if _, err := pipe.Exec(ctx); err != nil {
			return err
		}
	}
	segments := map[string]any{}
	for name, members := range users.segments {
		segments[prefix+name] = []byte(*members)
	}
	return server.MSet(ctx, segments).Err()
}
