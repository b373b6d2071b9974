package table

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bitloom/bitloom/internal/tools/cli"
)

const (
	delimiters = ",\t;|"
	// maxTitleLines is how many lines may stand above the header.
	maxTitleLines = 100
)

// A header is the first line that names all the wanted columns, under one of the delimiters.
type header struct {
	offset, linesAbove int
	delimiter          byte
	names              []string
	positions          []int
}

// findHeader explains a failure by the line that looks most like a header.
func findHeader(head string, wanted []string) (header, error) {
	if firstLine, _, _ := strings.Cut(head, "\n"); strings.Contains(strings.TrimSpace(firstLine), "\r") {
		return header{}, errors.New("its lines end in a carriage return alone, as on old Macs; save it as CSV UTF-8")
	}
	var h, closest header
	failure := errors.New("it is not CSV, TSV, JSON Lines or Parquet")
	for line := range strings.Lines(head) {
		for _, h.delimiter = range []byte(delimiters) {
			var err error
			if h.names, err = newCSVReader(strings.NewReader(head[h.offset:]), h.delimiter).Read(); err != nil || isBlank(line) {
				continue
			}
			for i, name := range h.names {
				h.names[i] = strings.TrimSpace(name)
			}
			if h.positions, err = locate(wanted, h.names); err == nil {
				return h, nil
			}
			if len(h.positions) > len(closest.positions) || len(h.positions) == len(closest.positions) && len(h.names) > len(closest.names) {
				closest, failure = h, fmt.Errorf("line %d: %w", h.linesAbove+1, err)
			}
		}
		if h.offset, h.linesAbove = h.offset+len(line), h.linesAbove+1; h.linesAbove > maxTitleLines {
			break
		}
	}
	if strings.HasPrefix(strings.TrimSpace(head), "[") {
		failure = errors.New("it is a JSON array, and JSON Lines has an object on each line; jq -c '.[]' converts it")
	}
	return h, failure
}

func (s Scan) readDelimited(in *bufio.Reader, head string) error {
	h, err := findHeader(head, s.Columns)
	if err != nil {
		return err
	}
	if _, err := in.Discard(h.offset); err != nil {
		return err
	}
	records := newRecordReader(in, h.delimiter)
	row := Row{Values: make([]string, len(s.Columns)), unit: "line"}
	for {
		record, err := records.read()
		row.number, row.Fault = h.linesAbove+record.line, record.fault
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("%s: %w", row.Place(), err)
		case record.fault != nil:
		case !slices.ContainsFunc(record.fields, isFilled), h.isRepeatedBy(record.fields):
			continue
		case len(record.fields) != len(h.names):
			row.Fault = fmt.Errorf("it has %s, and the header has %d", cli.Count(len(record.fields), "field"), len(h.names))
		default:
			for i, at := range h.positions {
				row.Values[i] = strings.TrimSpace(record.fields[at])
			}
		}
		if err := s.Visit(&row); err != nil {
			return err
		}
	}
}

func isBlank(text string) bool  { return strings.TrimSpace(text) == "" }
func isFilled(text string) bool { return !isBlank(text) }

// isRepeatedBy recognises the header itself, which comes again where files were joined.
func (h *header) isRepeatedBy(record []string) bool {
	return slices.EqualFunc(record, h.names, func(field, name string) bool {
		return strings.TrimSpace(strings.TrimPrefix(field, "\ufeff")) == name
	})
}
