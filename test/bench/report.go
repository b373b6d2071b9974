package main

import (
	"fmt"
	"io"
	"log"
	"math"
	"slices"
	"strconv"
	"strings"
)

const nothing = "–"

// report runs the rows and prints each as it ends. A row that fails does not
// stop the others.
func (b bench) report(w io.Writer, rows []row) error {
	if err := b.printHeader(w); err != nil {
		return err
	}
	titles := []string{"Work"}
	for _, c := range b.contenders {
		titles = append(titles, c.name)
	}
	titles = append(titles, "Ratio", "Per CPU second", "Goal", "Verdict")
	printLine(w, titles)
	printLine(w, slices.Repeat([]string{"---"}, len(titles)))

	failures := 0
	for _, r := range rows {
		cells := slices.Repeat([]string{nothing}, len(b.contenders)+2)
		var verdict string
		if reason := b.obstacle(r); reason != "" {
			verdict = "not run: " + reason
		} else if results, err := b.run(r); err != nil {
			log.Printf("%s: %v", r.name, err)
			verdict = "FAILED"
			failures++
		} else {
			cells, verdict = b.judge(r, results)
		}
		printLine(w, slices.Concat([]string{r.name}, cells, []string{r.goalText(), verdict}))
	}
	if failures > 0 {
		return fmt.Errorf("%d of %d rows failed", failures, len(rows))
	}
	return nil
}

func printLine(w io.Writer, cells []string) { fmt.Fprintf(w, "| %s |\n", strings.Join(cells, " | ")) }

// judge returns the cells for the figures and both ratios, and the verdict.
func (b bench) judge(r row, results []*result) (cells []string, verdict string) {
	for _, c := range b.contenders {
		cell := nothing
		if i := slices.IndexFunc(results, func(res *result) bool { return res.name == c.name }); i >= 0 {
			cell = r.measure.format(results[i].figure())
			if results[i].generatorBusy() > 0.9 {
				cell += " †"
			}
		}
		cells = append(cells, cell)
	}
	ratio, perCPU := ratios(r.measure, results)
	verdict = "**short**"
	if r.goal.metBy(results[0].figure(), ratio) {
		verdict = "met"
	}
	return append(cells, times(ratio), times(perCPU)), verdict
}

func (r row) goalText() string {
	sign, unit := "≥", "×"
	if r.goal.ceiling {
		sign = "≤"
	}
	if r.goal.absolute {
		unit = " " + r.measure.unit
	}
	return fmt.Sprintf("%s %g%s", sign, r.goal.bound, unit)
}

func (m measure) format(figure float64) string {
	switch {
	case m.quantity == size:
		return rounded(figure) + " " + m.unit
	case m.quantity == rate && figure >= 1e6:
		return rounded(figure/1e6) + " M/s"
	case m.quantity == rate:
		return rounded(figure/1e3) + " k/s"
	case figure >= 1e-3:
		return rounded(figure*1e3) + " ms"
	default:
		return rounded(figure*1e6) + " µs"
	}
}

func times(ratio float64) string {
	if ratio == 0 {
		return nothing
	}
	return rounded(ratio) + "×"
}

// rounded keeps three significant digits, or all before the point.
func rounded(x float64) string {
	decimals := min(max(2-math.Floor(math.Log10(math.Abs(x))), 0), 5)
	return strconv.FormatFloat(x, 'f', int(decimals), 64)
}
