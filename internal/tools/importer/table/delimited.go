package table

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	delimiters = ",\t;|"
	// maxTitleLines is how many lines may stand above the header.
	maxTitleLines = 100
)

var errOpenQuote = errors.New("a quote is not closed, so the rows after it cannot be told apart")

// A header is the first line that names all the wanted columns, under one of the delimiters.
type header struct {
	offset, linesAbove int
	delimiter          rune
	names              []string
	positions          []int
}

func newCSVReader(in io.Reader, delimiter rune) *csv.Reader {
	r := csv.NewReader(in)
	r.Comma, r.FieldsPerRecord, r.ReuseRecord = delimiter, -1, true
	// Databases write quotes into tab-separated values as they are.
	r.LazyQuotes, r.TrimLeadingSpace = delimiter == '\t', delimiter != '\t'
	return r
}

// findHeader explains a failure by the line that looks most like a header.
func findHeader(head string, wanted []string) (header, error) {
	if firstLine, _, _ := strings.Cut(head, "\n"); strings.Contains(strings.TrimSpace(firstLine), "\r") {
		return header{}, errors.New("its lines end in a carriage return alone, as on old Macs; save it as CSV UTF-8")
	}
	var h, closest header
	failure := errors.New("it is not CSV, TSV, JSON Lines or Parquet")
	for line := range strings.Lines(head) {
		for _, h.delimiter = range delimiters {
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
	allowance := &io.LimitedReader{R: in}
	records := newCSVReader(allowance, h.delimiter)
	row := Row{Values: make([]string, len(s.Columns)), unit: "line"}
	for {
		allowance.N = maxRowLen
		record, err := records.Read()
		malformed, _ := errors.AsType[*csv.ParseError](err)
		switch {
		case err == nil:
			line, _ := records.FieldPos(0)
			row.number, row.Fault = h.linesAbove+line, nil
		case malformed != nil:
			row.number, row.Fault = h.linesAbove+malformed.StartLine, malformed.Err
		case errors.Is(err, io.EOF):
			return nil
		default:
			return fmt.Errorf("after %s: %w", row.Place(), err)
		}
		switch {
		case allowance.N == 0:
			return fmt.Errorf("%s: %w; is a quote not closed?", row.Place(), errLongRow)
		case malformed != nil && malformed.Line > malformed.StartLine, records.LazyQuotes && slices.ContainsFunc(record, holdsRows):
			return fmt.Errorf("%s: %w", row.Place(), errOpenQuote)
		case malformed != nil:
		case !slices.ContainsFunc(record, isFilled), h.isRepeatedBy(record):
			continue
		case len(record) != len(h.names):
			row.Fault = fmt.Errorf("it has %d fields, and the header has %d", len(record), len(h.names))
		default:
			for i, at := range h.positions {
				row.Values[i] = strings.TrimSpace(record[at])
			}
		}
		if err := s.Visit(&row); err != nil {
			return err
		}
	}
}

func isBlank(text string) bool  { return strings.TrimSpace(text) == "" }
func isFilled(text string) bool { return !isBlank(text) }

// holdsRows recognises a tab-separated field whose opening quote has swallowed later lines.
func holdsRows(field string) bool {
	return strings.Contains(field, "\n") && strings.Contains(field, "\t")
}

// isRepeatedBy recognises the header itself, which comes again where files were joined.
func (h *header) isRepeatedBy(record []string) bool {
	return slices.EqualFunc(record, h.names, func(field, name string) bool {
		return strings.TrimSpace(strings.TrimPrefix(field, "\ufeff")) == name
	})
}
