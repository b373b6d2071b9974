package info

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/bitloom/bitloom/internal/base/scratch"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/observe/clients"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// A report is INFO's text as it is written. Monitors poll INFO, so the default sections avoid fmt.
type report struct {
	*Source
	text        []byte
	data        keyspace.Databases
	config      *config.Settings
	sampled     sampled
	sums, rates clients.Totals
	summed      bool
}

var reports = scratch.Pool[report]{Reset: func(r *report) { *r = report{text: r.text[:0]} }}

// totals visits the connections once for all sections.
func (r *report) totals() (sums, rates *clients.Totals) {
	if !r.summed {
		r.sums, r.rates = r.Clients.Totals()
		r.summed = true
	}
	return &r.sums, &r.rates
}

func (r *report) write(parts ...string) {
	for _, part := range parts {
		r.text = append(r.text, part...)
	}
}

// oneLine keeps a file name from breaking the format.
var oneLine = strings.NewReplacer("\r", " ", "\n", " ")

func (r *report) add(field string, value any) {
	r.write(field, ":")
	switch value := value.(type) {
	case int:
		r.text = strconv.AppendInt(r.text, int64(value), 10)
	case int64:
		r.text = strconv.AppendInt(r.text, value, 10)
	case string:
		r.write(oneLine.Replace(value))
	default:
		r.write(oneLine.Replace(fmt.Sprint(value)))
	}
	r.write("\r\n")
}

func (r *report) addf(field, format string, values ...any) {
	r.write(field, ":")
	r.text = fmt.Appendf(r.text, format, values...)
	r.write("\r\n")
}

func (r *report) addFloat(field string, decimals int, value float64) {
	r.write(field, ":")
	r.text = strconv.AppendFloat(r.text, value, 'f', decimals, 64)
	r.write("\r\n")
}

// addZeros is for the figures of machinery that Bitloom does not have, so that never did anything.
func (r *report) addZeros(fields ...string) {
	for _, field := range fields {
		r.write(field, ":0\r\n")
	}
}

func (r *report) addPercent(field string, part, whole int64) {
	r.write(field, ":")
	r.text = strconv.AppendFloat(r.text, 100*float64(part)/float64(max(whole, 1)), 'f', 2, 64)
	r.write("%\r\n")
}

func (r *report) addSize(field string, size int64) {
	r.add(field, size)
	r.write(field, "_human:")
	r.text = appendSize(r.text, size)
	r.write("\r\n")
}

// appendSize spells a size as INFO does: 1.50M.
func appendSize(dst []byte, n int64) []byte {
	if n < 1024 {
		return append(strconv.AppendInt(dst, n, 10), 'B')
	}
	size, units := float64(n)/1024, "KMGTPE"
	for ; size >= 1024; units = units[1:] {
		size /= 1024
	}
	return append(strconv.AppendFloat(dst, size, 'f', 2, 64), units[0])
}

func humanBytes(n int64) []byte { return appendSize(nil, n) }
