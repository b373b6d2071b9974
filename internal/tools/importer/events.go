package importer

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bitloom/bitloom/internal/tools/cli"
	"github.com/bitloom/bitloom/internal/tools/keyformat"
)

// maxValueLen keeps a column of free text from becoming the names of keys.
const maxValueLen = 1024

// A target is a --key or an --hll.
type target struct {
	format  keyformat.Format
	hll     bool
	dated   bool
	columns []int // where the values for its name are in a row
}

// An eventParser turns rows into ids for keys.
type eventParser struct {
	columns     []string // the id, the time if there is one, and from firstValue on those in the keys' names
	firstValue  int
	targets     []target
	ids         idReader
	parts       cli.Parts
	offsets     bool      // bitmaps take the ids as they are
	calendar    *calendar // nil without --time
	placeholder string    // for an empty value

	first, last day
	filledIn    []int  // for each column, how many rows got the placeholder
	name        []byte // scratch
}

func newEventParser(o *options, parts cli.Parts) (p *eventParser, err error) {
	p = &eventParser{
		columns: []string{o.id}, ids: idReader{exact: o.exactIDs}, offsets: o.dict == "" && len(o.keys) > 0,
		parts: parts, placeholder: o.empty, first: lastDay, last: firstDay,
	}
	if o.time != "" {
		p.columns = append(p.columns, o.time)
		if p.calendar, err = newCalendar(o.zone, o.inputZone, o.timeFormat); err != nil {
			return nil, err
		}
	}
	p.firstValue = len(p.columns)
	for i, text := range slices.Concat(o.keys, o.hlls) {
		t := target{hll: i >= len(o.keys)}
		if t.format, err = keyformat.Parse(text); err != nil {
			return nil, err
		}
		if t.dated = t.format.HasDate(); t.dated && o.time == "" {
			return nil, fmt.Errorf("%q has a date, so --time is required", text)
		}
		if t.hll && slices.Contains(o.keys, text) {
			return nil, fmt.Errorf("%q cannot be both a bitmap and a HyperLogLog", text)
		}
		for _, column := range t.format.Columns() {
			t.columns, p.columns = append(t.columns, len(p.columns)), append(p.columns, column)
		}
		p.targets = append(p.targets, t)
	}
	p.filledIn = make([]int, len(p.columns))
	return p, nil
}

// add puts a row into all its keys or, after an error, into none.
func (p *eventParser) add(b *batch, values []string) error {
	p.tidy(values)
	id, offset, part, err := p.idOf(values[0])
	if err != nil {
		return p.blame(values, 0, err)
	}
	var when day
	if p.calendar != nil {
		if when, err = p.calendar.dayOf(values[1]); err != nil {
			return p.blame(values, 1, err)
		}
	}
	for at := p.firstValue; at < len(values); at++ {
		if err := checkValue(cmp.Or(values[at], p.placeholder)); err != nil {
			return p.blame(values, at, err)
		}
	}
	for at := p.firstValue; at < len(values); at++ {
		if values[at] == "" {
			values[at] = p.placeholder
			p.filledIn[at]++
		}
	}
	whole := b.keep(id)
	inBitmap := whole
	if offset != id {
		inBitmap = b.keep(offset)
	}
	for i := range p.targets {
		g, member := p.groupOf(b, i, part, when, values), inBitmap
		if g.hll {
			member = whole
		}
		g.ids = append(g.ids, member)
		b.size += memberSize
	}
	p.first, p.last = min(p.first, when), max(p.last, when)
	return nil
}

// tidy makes a row the same in every format. Warehouses pad CHAR columns with spaces, and in a
// text file they spell out a null. NA and None are left alone, since they may be a country and a plan.
func (p *eventParser) tidy(values []string) {
	for at, value := range values {
		if at > 0 || !p.ids.exact {
			value = strings.TrimSpace(value)
		}
		if at >= p.firstValue && (value == `\N` || value == "NULL") {
			value = ""
		}
		values[at] = value
	}
}

var errEmpty = errors.New("is missing or empty")

// idOf returns an id as the offset too if a dictionary is to look it up.
func (p *eventParser) idOf(text string) (id, offset string, part int, err error) {
	if text == "" {
		return "", "", 0, errEmpty
	}
	if id, err = p.ids.read(text); err != nil || !p.offsets {
		return id, id, p.parts.OfID(id), err
	}
	offset, part, err = offsetOf(id, p.parts)
	return id, offset, part, err
}

func checkValue(value string) error {
	switch {
	case value == "":
		return errEmpty
	case len(value) > maxValueLen:
		return fmt.Errorf("is longer than %d bytes", maxValueLen)
	case !isText(value):
		return errNotText
	}
	return nil
}

func (p *eventParser) blame(values []string, at int, err error) error {
	switch {
	case values[at] != "":
		return fmt.Errorf("%s %.60q %w", p.columns[at], values[at], err)
	case at >= p.firstValue:
		return fmt.Errorf("%s %w; --empty says what the key's name gets in its place", p.columns[at], errEmpty)
	}
	return fmt.Errorf("%s %w", p.columns[at], errEmpty)
}

// groupOf formats a key's name only the first time that a batch meets it.
func (p *eventParser) groupOf(b *batch, target, part int, when day, values []string) *group {
	t := &p.targets[target]
	name := binary.AppendUvarint(p.name[:0], uint64(target*p.parts.Len()+part))
	if t.dated {
		name = binary.LittleEndian.AppendUint32(name, uint32(when))
	}
	for _, at := range t.columns {
		name = appendCounted(name, values[at])
	}
	p.name = name
	if g := b.byName[string(name)]; g != nil {
		return g
	}
	var inserted []string
	for _, at := range t.columns {
		inserted = append(inserted, values[at])
	}
	g := &group{key: t.format.Key(when.date(), inserted...), part: part, hll: t.hll}
	b.groups, b.byName[string(name)] = append(b.groups, g), g
	b.size += groupSize + len(name) + len(g.key)
	return g
}
