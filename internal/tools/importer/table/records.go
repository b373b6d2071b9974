package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

var errOpenQuote = errors.New("a quote is not closed, so the rows after it cannot be told apart")

func newCSVReader(in io.Reader, delimiter byte) *csv.Reader {
	r := csv.NewReader(in)
	r.Comma, r.FieldsPerRecord, r.ReuseRecord = rune(delimiter), -1, true
	// Databases write quotes into tab-separated values as they are.
	r.LazyQuotes, r.TrimLeadingSpace = delimiter == '\t', delimiter != '\t'
	return r
}

// A recordReader splits text into fields, and may leave white space around them. Lines without
// a quote only need cutting, which is three times as fast as encoding/csv. That reads all the others.
type recordReader struct {
	allowance io.LimitedReader // what one record may still read
	in        *bufio.Reader    // csv adopts this buffer, so the two can take turns
	csv       *csv.Reader
	delimiter byte

	plain      string // whole lines without a quote, already taken from in
	plainLines int    // how many lines csv has not seen
	csvLines   int
	fields     []string
}

func newRecordReader(in io.Reader, delimiter byte) *recordReader {
	r := &recordReader{allowance: io.LimitedReader{R: in}, delimiter: delimiter}
	r.in = bufio.NewReaderSize(&r.allowance, headLen)
	r.csv = newCSVReader(r.in, delimiter)
	return r
}

// A record is the fields that begin on a line, or a fault that is confined to that line.
type record struct {
	fields []string // valid until the next read
	line   int
	fault  error
}

func (r *recordReader) read() (record, error) {
	if r.plain == "" {
		r.takePlainLines()
	}
	if r.plain == "" {
		return r.readQuoted()
	}
	end := strings.IndexByte(r.plain, '\n')
	line, fields := r.plain[:end], r.fields[:0]
	for at := strings.IndexByte(line, r.delimiter); at >= 0; at = strings.IndexByte(line, r.delimiter) {
		fields, line = append(fields, line[:at]), line[at+1:]
	}
	fields = append(fields, line)
	r.fields, r.plain = fields, r.plain[end+1:]
	r.plainLines++
	return record{fields: r.fields, line: r.plainLines + r.csvLines}, nil
}

func (r *recordReader) takePlainLines() {
	buffered, _ := r.in.Peek(r.in.Buffered())
	unquoted, _, _ := bytes.Cut(buffered, []byte{'"'})
	r.plain = string(unquoted[:bytes.LastIndexByte(unquoted, '\n')+1])
	_, _ = r.in.Discard(len(r.plain))
}

func (r *recordReader) readQuoted() (rec record, err error) {
	r.allowance.N = maxRowLen
	rec.fields, err = r.csv.Read()
	malformed, _ := errors.AsType[*csv.ParseError](err)
	switch {
	case err == nil:
		last := len(rec.fields) - 1
		rec.line, _ = r.csv.FieldPos(0)
		r.csvLines, _ = r.csv.FieldPos(last)
		r.csvLines += strings.Count(rec.fields[last], "\n")
	case malformed != nil:
		rec.line, r.csvLines, rec.fault = malformed.StartLine, malformed.Line, malformed.Err
	default:
		return record{line: r.plainLines + r.csvLines + 1}, err
	}
	rec.line += r.plainLines
	switch {
	case r.allowance.N == 0:
		return rec, fmt.Errorf("%w; is a quote not closed?", errLongRow)
	case malformed != nil && malformed.Line > malformed.StartLine, r.csv.LazyQuotes && slices.ContainsFunc(rec.fields, holdsRows):
		return rec, errOpenQuote
	}
	return rec, nil
}

// holdsRows recognises a tab-separated field whose opening quote has swallowed later lines.
func holdsRows(field string) bool {
	return strings.Contains(field, "\n") && strings.Contains(field, "\t")
}
