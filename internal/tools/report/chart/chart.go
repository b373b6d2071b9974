// Package chart lays out lines and bars for a page without scripts.
//
// The shapes are SVG paths in a box that is stretched to any size. Labels are placed by percentages, as HTML, so
// that they keep their size on a phone.
package chart

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	// Height is that of the SVG's box. Its width is one for each slot.
	Height = 1000
	// maxTips keeps each tip's slot wide enough to point at.
	maxTips = 400
	// These are the most slots that have room for dots on lines, and for gaps between bars.
	maxDotted, maxSpaced = 35, 105
)

// A Slot is a place on the horizontal axis.
type Slot struct {
	Name    string // the heading of its tip
	Tick    string // its label on the axis, if it has one
	Missing bool
}

// A Point is a series' value in a slot. One without a Text is not drawn.
type Point struct {
	Value   float64
	Text    string
	Partial bool
}

// A Series has a point for each slot.
type Series struct {
	Name, Color string // the color is a CSS class
	Points      []Point
}

// A Chart is ready for a template. Positions are percentages of the plot.
type Chart struct {
	Width       int
	Legend      []Series
	Paths       []Path
	Grid, Ticks []Mark
	Gaps, Tips  []Mark
	HasPartial  bool
	low, high   float64
}

// A Path is an SVG path.
type Path struct{ Class, Data string }

// A Mark is a text, or a band of some width, at a position.
type Mark struct {
	At, Width float64
	Text      string
}

// Lines draws each series as a line that is broken where it has no value, and dashed where it is partial. The unit
// follows each number on the axis.
func Lines(slots []Slot, unit string, all ...Series) *Chart {
	var high float64
	for _, series := range all {
		for _, p := range series.Points {
			high = max(high, p.Value)
		}
	}
	c := newChart(slots, all, unit, 0, high)
	for _, series := range all {
		var solid, dashed, dots line
		for at, p := range series.Points {
			if p.Text == "" {
				continue
			}
			here := c.position(at, p)
			joinsLeft := at > 0 && series.Points[at-1].Text != ""
			joinsRight := at+1 < len(slots) && series.Points[at+1].Text != ""
			switch {
			case !joinsLeft:
			case p.Partial || series.Points[at-1].Partial:
				dashed.join(c.position(at-1, series.Points[at-1]), here)
			default:
				solid.join(c.position(at-1, series.Points[at-1]), here)
			}
			if len(slots) <= maxDotted && !p.Partial || !joinsLeft && !joinsRight {
				dots.join(here, here)
			}
		}
		c.add("line "+series.Color, solid.String())
		c.add("line partial "+series.Color, dashed.String())
		c.add("line dots "+series.Color, dots.String())
	}
	return c
}

type line struct {
	strings.Builder
	end string
}

func (l *line) join(from, to string) {
	if from != l.end {
		l.WriteString("M" + from)
	}
	l.WriteString("L" + to)
	l.end = to
}

// Bars stacks the series in each slot, with negative values below the axis. Partial ones are pale.
func Bars(slots []Slot, all ...Series) *Chart {
	type block struct{ from, to float64 }
	var low, high float64
	blocks := make([][]block, len(all))
	for at := range slots {
		stack := map[bool]float64{}
		for i, series := range all {
			value := series.Points[at].Value
			blocks[i] = append(blocks[i], block{stack[value < 0], stack[value < 0] + value})
			stack[value < 0] += value
		}
		low, high = min(low, stack[true]), max(high, stack[false])
	}
	c, margin := newChart(slots, all, "", low, high), 0.0
	if len(slots) <= maxSpaced {
		margin = 0.12
	}
	for i, series := range all {
		shapes := map[bool]*strings.Builder{false: {}, true: {}}
		for at, p := range series.Points {
			if b := blocks[i][at]; p.Value != 0 {
				fmt.Fprintf(shapes[p.Partial], "M%.2f %.0fh%.2fV%.0fh-%.2[3]fz", float64(at)+margin, c.y(b.from), 1-2*margin, c.y(b.to))
			}
		}
		c.add("bar "+series.Color, shapes[false].String())
		c.add("bar partial "+series.Color, shapes[true].String())
	}
	return c
}

func newChart(slots []Slot, all []Series, unit string, low, high float64) *Chart {
	high = max(high, 1)
	step := roundStep(high - low)
	c := &Chart{Width: len(slots), low: math.Floor(low/step) * step, high: math.Ceil(high/step) * step}
	if len(all) > 1 {
		c.Legend = all
	}
	for value := c.low; value <= c.high; value += step {
		c.Grid = append(c.Grid, Mark{At: tidy(100 * c.y(value) / Height), Text: abbreviate(math.Abs(value)) + unit})
	}
	band := func(at, width int, text string) Mark {
		return Mark{tidy(100 * float64(at) / float64(len(slots))), tidy(100 * float64(width) / float64(len(slots))), text}
	}
	every, gap := (len(slots)+maxTips-1)/maxTips, 0
	for at, slot := range slots {
		if slot.Tick != "" {
			c.Ticks = append(c.Ticks, Mark{At: tidy(100 * (float64(at) + 0.5) / float64(len(slots))), Text: slot.Tick})
		}
		if at%every == 0 {
			c.Tips = append(c.Tips, band(at, min(every, len(slots)-at), tip(slot, at, all)))
		}
		if slot.Missing {
			gap++
			if at+1 == len(slots) || !slots[at+1].Missing {
				c.Gaps, gap = append(c.Gaps, band(at+1-gap, gap, "")), 0
			}
		}
	}
	return c
}

func tip(slot Slot, at int, all []Series) string {
	lines := []string{slot.Name}
	for _, series := range all {
		if text := series.Points[at].Text; text != "" {
			lines = append(lines, series.Name+": "+text)
		}
	}
	if len(lines) == 1 {
		lines = append(lines, "No data")
	}
	return strings.Join(lines, "\n")
}

// IsCrowded reports whether a phone has room for only every other label of the horizontal axis.
func (c *Chart) IsCrowded() bool {
	const room = 42
	var letters int
	for _, tick := range c.Ticks {
		letters += utf8.RuneCountInString(tick.Text) + 1
	}
	return letters > room
}

func (c *Chart) add(class, data string) {
	if data != "" {
		c.Paths = append(c.Paths, Path{class, data})
		c.HasPartial = c.HasPartial || strings.Contains(class, "partial")
	}
}

func (c *Chart) y(value float64) float64 { return Height * (c.high - value) / (c.high - c.low) }

func (c *Chart) position(at int, p Point) string { return fmt.Sprintf("%d.5 %.0f", at, c.y(p.Value)) }

// roundStep is 1, 2 or 5 times a power of ten, and covers a height in at most six steps.
func roundStep(height float64) float64 {
	for power := 1.0; ; power *= 10 {
		for _, step := range []float64{power, 2 * power, 5 * power} {
			if 6*step >= height {
				return step
			}
		}
	}
}

func abbreviate(value float64) string {
	units := []string{"", "k", "M", "B"}
	for value >= 1000 && len(units) > 1 {
		value, units = value/1000, units[1:]
	}
	return strconv.FormatFloat(value, 'g', 4, 64) + units[0]
}

func tidy(x float64) float64 { return math.Round(x*1000) / 1000 }
