package main

import (
	"fmt"
	"io"
	"log"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

const nothing = "–"

// A report prints a table for each heading, a line at a time.
type report struct {
	bench
	w        io.Writer
	heading  string
	failures int
}

// print runs the rows and prints each as it ends. A row that fails does not
// stop the others, except those that share its servers.
func (p *report) print(rows []row) error {
	if err := p.printHeader(p.w); err != nil {
		return err
	}
	start := time.Now()
	for _, run := range byServers(rows) {
		p.printRun(run)
	}
	logDuration(time.Since(start), "in all")
	if p.failures > 0 {
		return fmt.Errorf("%d of %d rows failed", p.failures, len(rows))
	}
	return nil
}

func (p *report) printRun(rows []row) {
	if reason := p.obstacle(rows[0]); reason != "" {
		p.printBlank("not run: "+reason, rows...)
		return
	}
	outcomes, err := p.run(rows)
	if err != nil {
		p.fail(err, rows...)
		return
	}
	for i, r := range rows {
		if *baselinePath != "" {
			r.goal = goal{} // the goals are against Redis
		}
		results := outcomes[i].results
		logDuration(outcomes[i].took, r.name)
		if err := agree(results); err != nil {
			p.fail(err, r)
			continue
		}
		ratio, perCPU := ratios(r.measure, results)
		p.printRow(r, append(p.figures(r.measure, results), times(ratio), times(perCPU)), r.verdict(results[0].figure(), ratio))
	}
}

func logDuration(took time.Duration, what string) { log.Printf("%6.1f s  %s", took.Seconds(), what) }

func (p *report) fail(err error, rows ...row) {
	log.Printf("%s: %v", rows[0].name, err)
	p.failures += len(rows)
	p.printBlank("FAILED", rows...)
}

func (p *report) printBlank(verdict string, rows ...row) {
	for _, r := range rows {
		p.printRow(r, slices.Repeat([]string{nothing}, len(p.contenders)+2), verdict)
	}
}

func (p *report) printRow(r row, cells []string, verdict string) {
	if r.heading != p.heading {
		p.heading = r.heading
		titles := []string{"Work"}
		for _, c := range p.contenders {
			titles = append(titles, c.name)
		}
		fmt.Fprintf(p.w, "\n### %s\n\n", r.heading)
		printTitles(p.w, append(titles, "Ratio", "Per CPU second", "Goal", "Verdict"))
	}
	printLine(p.w, slices.Concat([]string{r.name}, cells, []string{r.goalText(), verdict}))
}

func printTitles(w io.Writer, titles []string) {
	printLine(w, titles)
	printLine(w, slices.Repeat([]string{"---"}, len(titles)))
}

func printLine(w io.Writer, cells []string) { fmt.Fprintf(w, "| %s |\n", strings.Join(cells, " | ")) }

// figures returns a cell for each contender.
func (b bench) figures(m measure, results []*result) (cells []string) {
	for _, c := range b.contenders {
		cell := nothing
		if i := slices.IndexFunc(results, func(res *result) bool { return res.name == c.name }); i >= 0 {
			cell = m.format(results[i].figure())
			if m.commands > 0 {
				cell += " (" + m.format(float64(m.commands)/results[i].cpu()) + ")"
			}
			if results[i].generatorBusy() > 0.9 {
				cell += " †"
			}
		}
		cells = append(cells, cell)
	}
	if len(results) > 1 && !slices.ContainsFunc(b.contenders, func(c contender) bool { return c.name == results[1].name }) {
		cells[1] = results[1].name + ": " + m.format(results[1].figure()) // a rival has no column
	}
	return cells
}

func (r row) verdict(figure, ratio float64) string {
	switch {
	case r.goal == goal{}:
		return nothing
	case r.goal.metBy(figure, ratio):
		return "met"
	default:
		return "**short**"
	}
}

func (r row) goalText() string {
	if r.goal == (goal{}) {
		return nothing
	}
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
	case figure >= 1:
		return rounded(figure) + " s"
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
