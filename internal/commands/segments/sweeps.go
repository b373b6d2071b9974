package segments

import (
	"github.com/bitloom/bitloom/internal/base/sched"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// The limits of a sweep.
const (
	maxSteps  = 32
	maxCounts = 1 << 24
	maxPasses = 1 << 30 // a minute or two of one core
)

// maxBriefPasses take about a millisecond.
const maxBriefPasses = 1 << 12

func series(c *command.Call) error {
	r, err := parseRequest(&c.Args, maxKeys, "WINDOW", "BY")
	if err != nil {
		return err
	}
	return sweep(c, r, writeCounts, func(t bitmap.Timeline, _ []*bitmap.Bitmap) bitmap.Sweep[[]int] {
		return t.Series(max(1, r.window))
	})
}

func lifecycle(c *command.Call) error {
	r, err := parseRequest(&c.Args, maxKeys, "BY")
	if err != nil {
		return err
	}
	return sweep(c, r, writeLifecycle, func(t bitmap.Timeline, _ []*bitmap.Bitmap) bitmap.Sweep[[]bitmap.Lifecycle] {
		return t.Lifecycle()
	})
}

func cohorts(c *command.Call) error {
	r, err := parseRequest(&c.Args, maxKeys, "FROM", "FOLLOW", "ORLATER", "BY")
	if err != nil {
		return err
	}
	return sweep(c, r, writeCohorts, func(t bitmap.Timeline, from []*bitmap.Bitmap) bitmap.Sweep[[][]int] {
		return t.Cohorts(r.follow, bitmap.CohortOptions{From: from, OrLater: r.orLater})
	})
}

var errSteps = command.Errorf("ERR steps must be an integer from 1 to %d", maxSteps)

func funnel(c *command.Call) error {
	steps := int(c.Args.IntIn(1, maxSteps, errSteps))
	r, err := parseRequest(&c.Args, steps*maxKeys, "WINDOW")
	switch {
	case err != nil:
		return err
	case r.days.count%steps != 0:
		return command.Errorf("ERR numkeys counts the keys of all %d steps, so it must be a multiple of that", steps)
	case r.window == 0:
		return command.Error("ERR a funnel needs a WINDOW")
	}
	return sweep(c, r, writeCounts, func(t bitmap.Timeline, _ []*bitmap.Bitmap) bitmap.Sweep[[]int] {
		return t.Funnel(steps, r.window)
	})
}

// sweep answers the question that ask makes of a request's bitmaps.
func sweep[T any](c *command.Call, r *request, write func(*resp.Writer, T), ask func(t bitmap.Timeline, from []*bitmap.Bitmap) bitmap.Sweep[T]) error {
	return runJob(c, r.keys, func(clones []*bitmap.Bitmap) (job, error) {
		t := bitmap.Timeline{Days: r.days.in(clones), By: r.by, Split: r.split.in(clones), Yield: sched.YieldCore}
		if r.filter.count > 0 {
			t.Filter = clones[r.filter.first]
		}
		question := ask(t, r.from.in(clones))
		passes := question.Work()
		if question.Counts() > maxCounts || passes > maxPasses {
			return job{}, command.Error("ERR too much work for one command: use fewer keys or SPLITs, a longer BY or a shorter FOLLOW")
		}
		return job{workSize: question.WorkSize(), long: passes > maxBriefPasses, reply: func(w *resp.Writer) {
			answers := question.Run()
			if t.Split != nil {
				w.Array(len(answers))
			}
			for _, answer := range answers {
				write(w, answer)
			}
		}}, nil
	})
}

func writeCounts(w *resp.Writer, counts []int) {
	w.Array(len(counts))
	for _, n := range counts {
		w.Int(n)
	}
}

func writeLifecycle(w *resp.Writer, periods []bitmap.Lifecycle) {
	w.Array(len(periods))
	for _, p := range periods {
		writeCounts(w, []int{p.New, p.Retained, p.Resurrected, p.Dormant})
	}
}

func writeCohorts(w *resp.Writer, cohorts [][]int) {
	w.Array(len(cohorts))
	for _, counts := range cohorts {
		writeCounts(w, counts)
	}
}
