// Package keyformat names keys after a date and the columns of a row, as in "login:%{platform}:%Y%m%d".
//
// A format is not a layout of Go's, in which the 1 of "app1:" would be a month.
package keyformat

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

var (
	tokens  = regexp.MustCompile(`%\{[^{}]+\}|%.?|[^%]+`)
	layouts = map[string]string{"%Y": "2006", "%y": "06", "%m": "01", "%d": "02", "%j": "002"}
)

// A Format is text with %Y, %y, %m, %d and %j for a date, %{name} for a column, and %% for a percent sign.
type Format struct {
	text  string
	parts []part
}

// A part has exactly one of its fields.
type part struct{ literal, layout, column string }

// Parse reads a format.
func Parse(text string) (Format, error) {
	f := Format{text: text}
	for _, token := range tokens.FindAllString(text, -1) {
		switch {
		case token == "%%":
			f.parts = append(f.parts, part{literal: "%"})
		case token[0] != '%':
			f.parts = append(f.parts, part{literal: token})
		case layouts[token] != "":
			f.parts = append(f.parts, part{layout: layouts[token]})
		case strings.HasPrefix(token, "%{") && strings.HasSuffix(token, "}"):
			f.parts = append(f.parts, part{column: token[2 : len(token)-1]})
		default:
			return Format{}, fmt.Errorf("in %q, a %% must be followed by Y, y, m, d, j, {column} or %%", text)
		}
	}
	return f, nil
}

// String returns the text that was parsed.
func (f Format) String() string { return f.text }

// HasDate reports whether any part of a key comes from the date.
func (f Format) HasDate() bool {
	return slices.ContainsFunc(f.parts, func(p part) bool { return p.layout != "" })
}

// Columns lists the name in each %{name}, in order.
func (f Format) Columns() (names []string) {
	for _, p := range f.parts {
		if p.column != "" {
			names = append(names, p.column)
		}
	}
	return names
}

// Key names a date's key. It needs a value for each of Columns.
func (f Format) Key(date time.Time, values ...string) string {
	var key []byte
	for _, p := range f.parts {
		switch {
		case p.layout != "":
			key = date.AppendFormat(key, p.layout)
		case p.column != "":
			key, values = append(key, values[0]...), values[1:]
		default:
			key = append(key, p.literal...)
		}
	}
	return string(key)
}

// Daily names one key for each date. It refuses a format that has columns or gives two dates the same key.
func Daily(text string, dates []time.Time) ([]string, error) {
	f, err := Parse(text)
	if err != nil {
		return nil, err
	}
	if columns := f.Columns(); len(columns) > 0 {
		return nil, fmt.Errorf("in %q, put a value in the place of %%{%s}", text, columns[0])
	}
	keys, seen := make([]string, len(dates)), make(map[string]bool, len(dates))
	for at, date := range dates {
		keys[at] = f.Key(date)
		if seen[keys[at]] {
			return nil, fmt.Errorf("%q gives two days the same key; it needs a date, such as %%Y%%m%%d", text)
		}
		seen[keys[at]] = true
	}
	return keys, nil
}
