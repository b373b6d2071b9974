// Package demo fills a server with a month of made-up users.
package demo

import (
	"context"
	"flag"
	"fmt"
	"strings"
	"time"

	"github.com/bitloom/bitloom/internal/tools/cli"
)

const prefix = "bitloom-demo:"

var firstDay = time.Date(2026, time.June, 1, 0, 0, 0, 0, time.UTC)

// Tool is the subcommand.
var Tool = cli.Tool{
	Name:    "demo",
	Summary: "Fills a server with a synthetic month of logins and signups.",
	Syntax:  "[--seed N]",
	Details: "It writes two bitmaps for each day of June 2026, and touches only keys that\nbegin with " + prefix,
	Define: func(flags *flag.FlagSet) cli.Action {
		seed := flags.Uint64("seed", 1, "the same `N` gives the same month")
		return func(ctx context.Context, server *cli.Server, _ []string) error { return run(ctx, server, *seed) }
	},
}

func run(ctx context.Context, server *cli.Server, seed uint64) error {
	progress := cli.StartProgress("Simulating", days)
	defer progress.Close()
	users := newPopulation(seed)
	for day := range days {
		logins, signups := users.live(day)
		date := firstDay.AddDate(0, 0, day).Format("20060102")
		if err := server.MSet(ctx, prefix+"login:"+date, []byte(logins), prefix+"signup:"+date, []byte(signups)).Err(); err != nil {
			return err
		}
		progress.Add(1)
	}
	_, err := fmt.Printf(`Wrote %[1]d days of %[2]d synthetic users to %[3]s*. Next:

  bitloom report --url '%[4]s' --title 'A synthetic month' \
    --keys '%[3]slogin:%%Y%%m%%d' --cohorts '%[3]ssignup:%%Y%%m%%d' \
    --from %[5]s --to %[6]s --html report.html
`, days, len(users.people), prefix, strings.ReplaceAll(server.URL, "'", `'\''`),
		firstDay.Format(time.DateOnly), firstDay.AddDate(0, 0, days-1).Format(time.DateOnly))
	return err
}
