package report

import (
	"math"
	"slices"
	"strconv"
)

// The plot's edges, within the charts' viewBox of 520 by 220.
const (
	plotLeft, plotRight = 44.0, 512.0
	plotTop, plotBottom = 10.0, 196.0
	maxLabels           = 8
)

// A chart is a series laid out for SVG, with a slot of equal width for each value.
type chart struct {
	Left, Right, Top, Bottom, Height float64
	Slot, Bar                        float64
	Marks                            []mark
	Grid                             []gridLine
}

type mark struct {
	Left, BarLeft, X, Y, Height float64
	Value                       int64
	Label                       string
	Labelled                    bool // on the axis, where there is no room for all
}

type gridLine struct {
	Y     float64
	Label string
}

func newChart(values []int64, label func(at int) string) chart {
	c := chart{Left: plotLeft, Right: plotRight, Top: plotTop, Bottom: plotBottom, Height: plotBottom - plotTop}
	c.Slot = (plotRight - plotLeft) / float64(len(values))
	highest := max(slices.Max(values), 1)
	step := roundStep(highest)
	ceiling := (highest + step - 1) / step * step
	height := func(value int64) float64 { return tidy(c.Height * float64(value) / float64(ceiling)) }
	for value := int64(0); value <= ceiling; value += step {
		c.Grid = append(c.Grid, gridLine{tidy(plotBottom - height(value)), abbreviate(value)})
	}
	every := (len(values) + maxLabels - 1) / maxLabels
	for at, value := range values {
		left := plotLeft + c.Slot*float64(at)
		c.Marks = append(c.Marks, mark{
			Left: tidy(left), BarLeft: tidy(left + c.Slot*0.1), X: tidy(left + c.Slot/2), Y: tidy(plotBottom - height(value)), Height: height(value),
			Value: value, Label: label(at), Labelled: at%every == 0,
		})
	}
	c.Slot, c.Bar = tidy(c.Slot), tidy(c.Slot*0.8)
	return c
}

// roundStep is 1, 2 or 5 times a power of ten, and reaches highest in at most six steps.
func roundStep(highest int64) int64 {
	for power := int64(1); ; power *= 10 {
		for _, step := range []int64{power, 2 * power, 5 * power} {
			if 6*step >= highest {
				return step
			}
		}
	}
}

func abbreviate(n int64) string {
	value, units := float64(n), []string{"", "k", "M", "B"}
	for value >= 1000 && len(units) > 1 {
		value, units = value/1000, units[1:]
	}
	return strconv.FormatFloat(value, 'g', 4, 64) + units[0]
}

func tidy(x float64) float64 { return math.Round(x*100) / 100 }
