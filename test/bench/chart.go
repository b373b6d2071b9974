package main

import (
	"bytes"
	"errors"
	"fmt"
	"html"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
)

// headlines are the rows that the chart shows, in its order, with their labels.
var headlines = []struct{ row, label string }{
	{"Mixed: a login of six commands, 1 M users, depth 48", "A login of six commands"},
	{"Mixed: a login of six commands, 1 M users, depth 48, everysec", "The same, with the log on"},
	{"Mixed: a calendar, BITFIELD GET and BITCOUNT over 1 M keys, depth 48", "Calendars of 1 M users"},
	{"Mixed: MULTI, SETBIT, PFADD, EXEC, depth 48", "Small transactions"},
	{"Mixed: SETBIT over 64 keys, depth 48", "SETBIT over 64 keys"},
	{"Mixed: PFADD over 20,000 keys, depth 48", "PFADD over 20,000 keys"},
	{"Mixed: SETBIT, PFADD, GETBIT and INCR, depth 8", "A pipeline of eight"},
	{"BF.ADD, 10 M items, depth 64", "BF.ADD, pipelined"},
	{"SETBIT over 100 M bits, no pipelining, 32 conn.", "SETBIT, not pipelined"},
	{"BITCOUNT of 100 M bits after a write", "BITCOUNT of 100 M bits"},
	{"BITOP OR then BITCOUNT, 30 dense days, all cores", "BITOP of 30 dense days"},
	{"Rolling 30-day actives, 365 days at 25 %, all cores", "A year's rolling actives"},
	{"Memory per sign-in key, 10 M keys", "Sign-in keys per GiB"},
	{"Loading 10 M sign-in keys and 30 dense bitmaps", "Loading a snapshot"},
}

// A bar says how many times better than the best peer Bitloom did.
type bar struct {
	label string
	ratio float64
}

func newBar(label string, q quantity, ratio float64) bar {
	if q == size {
		ratio = 1 / ratio
	}
	return bar{label, ratio}
}

// bars has a bar for each headline whose ratio the sheet has.
func (s sheet) bars(rows []row) (bars []bar) {
	for _, h := range headlines {
		ratio, err := strconv.ParseFloat(strings.TrimSuffix(s.cell(h.row, "Ratio"), "×"), 64)
		if i := slices.IndexFunc(rows, func(r row) bool { return r.name == h.row }); i >= 0 && err == nil {
			bars = append(bars, newBar(h.label, rows[i].measure.quantity, ratio))
		}
	}
	return bars
}

func (b bench) caption() string {
	var peers []string
	for _, c := range b.contenders[1:] {
		peers = append(peers, c.name)
	}
	against := strings.Join(peers, " and ")
	if len(peers) > 1 {
		against = "the better of " + against
	}
	if *shrink != 1 {
		against += fmt.Sprintf(", at %g of the sizes", *shrink)
	}
	return "Bitloom against " + against + " (log scale)"
}

func writeChart(path, caption string, bars []bar) error {
	if len(bars) == 0 {
		return errors.New("no chart: none of its rows was measured")
	}
	return os.WriteFile(path, chart(caption, bars), 0o644)
}

// chart draws each bar from 1×, so that a loss points left. It has no
// background, and middling colours that show on light and dark pages.
func chart(caption string, bars []bar) []byte {
	const (
		width, left, right = 680, 190, 620
		top, pitch         = 36, 28
		grey, blue, orange = "#747d89", "#2f81f7", "#d9730d"
	)
	low, high := 0.0, 1.0 // powers of two
	for _, b := range bars {
		low, high = min(low, math.Floor(math.Log2(b.ratio))), max(high, math.Ceil(math.Log2(b.ratio)))
	}
	x := func(power float64) float64 { return left + (right-left)*(power-low)/(high-low) }
	bottom := top + pitch*len(bars)

	var svg bytes.Buffer
	draw := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	draw(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" `+
		`font-family="Helvetica, Arial, sans-serif" font-size="14" fill="%s">`, width, bottom+26, grey)
	draw(`<title>%s</title><text x="%d" y="20" text-anchor="middle" font-weight="bold">%[1]s</text>`, html.EscapeString(caption), width/2)
	for power := low; power <= high; power++ {
		draw(`<rect x="%.0f" y="%d" width="1" height="%d" fill-opacity="0.25"/>`, x(power), top, bottom-top)
		draw(`<text x="%.0f" y="%d" text-anchor="middle" font-size="12">%g×</text>`, x(power), bottom+17, math.Exp2(power))
	}
	for i, b := range bars {
		y, from, to, colour := top+pitch*i+5, x(0), x(math.Log2(b.ratio)), blue
		if b.ratio < 1 {
			from, to, colour = to, from, orange
		}
		draw(`<text x="%d" y="%d" text-anchor="end">%s</text>`, left-12, y+14, html.EscapeString(b.label))
		draw(`<rect x="%.1f" y="%d" width="%.1f" height="18" fill="%s"/>`, from, y, to-from, colour)
		draw(`<text x="%.0f" y="%d" font-weight="bold">%s</text>`, to+6, y+14, times(b.ratio))
	}
	draw(`</svg>`)
	return svg.Bytes()
}
