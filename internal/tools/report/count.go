package report

import (
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/bitloom/bitloom/internal/tools/cli"
)

type report struct {
	Title, Keys, Cohorts string
	Follow               int
	Days                 []day
	Weeks, Months        []period
	Frequency            []int64 // how many users were active on exactly 1, 2, … days
	Users                int64   // active on any day

	dayKeys, cohortKeys []string
}

type day struct {
	Date     time.Time
	Active   int64
	Cohort   int64
	Returned []int64 // of the cohort, on each later day
}

// count asks the server for the report's numbers.
func (r *report) count(ctx context.Context, server *cli.Server) error {
	progress := cli.StartProgress("Counting", int64(2*len(r.Days)+len(r.Weeks)+len(r.Months)+1))
	defer progress.Close()
	ask := func(keys []string, words ...any) *redis.Cmd {
		defer progress.Add(1)
		for _, key := range keys {
			words = append(words, key)
		}
		return server.Do(ctx, words...)
	}
	var err error
	for at := range r.Days {
		if r.Days[at].Active, err = ask(r.dayKeys[at:at+1], "BITCOUNT").Int64(); err != nil {
			return fmt.Errorf("%q: %w", r.dayKeys[at], err)
		}
	}
	if r.Frequency, err = ask(r.dayKeys, "BM.FREQUENCY").Int64Slice(); err != nil {
		return err
	}
	for _, users := range r.Frequency {
		r.Users += users
	}
	if r.Users == 0 {
		return fmt.Errorf("the keys from %q to %q are all missing or empty", r.dayKeys[0], r.dayKeys[len(r.dayKeys)-1])
	}
	for _, periods := range [][]period{r.Weeks, r.Months} {
		for at, p := range periods {
			if periods[at].Active, err = ask(r.dayKeys[p.First:][:p.Days], "BM.COUNT", "OR").Int64(); err != nil {
				return err
			}
		}
	}
	for at, cohort := range r.cohortKeys {
		// The cohort's own day is asked about too, so that the last day has a key to name.
		counts, err := ask(r.dayKeys[at:min(at+1+r.Follow, len(r.Days))], "BM.RETENTION", cohort).Int64Slice()
		if err != nil {
			return fmt.Errorf("%q: %w", cohort, err)
		}
		if r.Days[at].Cohort = counts[0]; counts[0] > 0 {
			r.Days[at].Returned = counts[2:]
		}
	}
	return nil
}
