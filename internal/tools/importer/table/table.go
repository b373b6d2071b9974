// Package table streams named columns out of CSV, TSV, JSON Lines and Parquet files, gzipped or not.
//
// A file's content tells its format, so a pipe needs no name. Values come as text and a null is
// empty, so no number passes through a float unless the file holds it as one.
package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// headLen is how much of a text is searched for its header.
	headLen = 256 << 10
	// maxRowLen keeps a quote that is never closed from pulling a whole file into memory.
	maxRowLen = 16 << 20
)

var errLongRow = fmt.Errorf("a row is longer than %d MiB", maxRowLen>>20)

// A Row holds a value for each column that was asked for, or a fault that later rows do not share.
type Row struct {
	Values []string // the slice is reused for the next row
	Fault  error
	unit   string
	number int
}

// Place says where the row is, as in "line 7".
func (r *Row) Place() string { return fmt.Sprint(r.unit, " ", r.number) }

// A Scan says what to read, and where it goes.
type Scan struct {
	Columns  []string
	Visit    func(*Row) error // its error ends the scan
	Progress func(bytes int)  // of the file as it is stored
}

// Read visits each row of a file that is not blank.
func (s Scan) Read(file io.Reader) error {
	if file, size, ok := storedParquet(file); ok {
		return s.readParquet(file, size)
	}
	in := bufio.NewReaderSize(metered{file, s.Progress}, headLen)
	if startsWith(in, "\x1f\x8b") {
		unzipped, err := gzip.NewReader(in)
		if err != nil {
			return fmt.Errorf("gzip: %w", err)
		}
		in = bufio.NewReaderSize(unzipped, headLen)
	}
	switch {
	case startsWith(in, parquetMagic):
		return s.spoolParquet(in)
	case startsWith(in, "PK\x03\x04"):
		return errors.New("it is a zip archive or a workbook; unpack it, or save it as CSV")
	}
	return s.readText(bufio.NewReaderSize(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), headLen))
}

func (s Scan) readText(in *bufio.Reader) error {
	head, err := in.Peek(headLen)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	switch start := bytes.TrimSpace(head); {
	case len(start) == 0 && err != nil:
		return nil
	case bytes.HasPrefix(start, []byte("{")):
		return s.readJSON(in)
	}
	return s.readDelimited(in, string(head))
}

func startsWith(in *bufio.Reader, magic string) bool {
	start, _ := in.Peek(len(magic)) // the next read meets the error again
	return string(start) == magic
}

// storedParquet recognises a Parquet file that can be read in place.
func storedParquet(in io.Reader) (file *os.File, size int64, ok bool) {
	if file, ok = in.(*os.File); !ok {
		return nil, 0, false
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, 0, false
	}
	return file, info.Size(), startsWith(bufio.NewReader(io.NewSectionReader(file, 0, info.Size())), parquetMagic)
}

type metered struct {
	io.Reader
	count func(bytes int)
}

func (m metered) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	m.count(n)
	return n, err
}

// locate finds each wanted name in a header. Letter case counts only to choose between two columns.
func locate(wanted, header []string) (positions []int, err error) {
	for _, name := range wanted {
		matches := func(column string) bool { return strings.EqualFold(column, name) }
		if slices.Contains(header, name) {
			matches = func(column string) bool { return column == name }
		}
		at := slices.IndexFunc(header, matches)
		if at < 0 {
			return positions, fmt.Errorf("there is no column %q among %.40q", name, header[:min(len(header), 40)])
		}
		if slices.ContainsFunc(header[at+1:], matches) {
			return append(positions, at), fmt.Errorf("two columns are called %q", name)
		}
		positions = append(positions, at)
	}
	return positions, nil
}
