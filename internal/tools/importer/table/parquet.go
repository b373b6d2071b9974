package table

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/bitloom/bitloom/internal/tools/cli"
)

const (
	parquetMagic = "PAR1"
	batchRows    = 1024
)

// spoolParquet copies a stream to a file first, because a Parquet file is read from its end.
func (s Scan) spoolParquet(in io.Reader) error {
	file, err := cli.TempFile()
	if err != nil {
		return err
	}
	defer file.Close()
	size, err := io.Copy(file, in)
	if err != nil {
		return err
	}
	s.Progress = func(int) {}
	return s.readParquet(file, size)
}

func (s Scan) readParquet(in io.ReaderAt, size int64) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // parquet-go panics on some malformed files
			err = fmt.Errorf("the Parquet file is damaged: %v", cause)
		}
	}()
	file, err := parquet.OpenFile(in, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(headLen))
	if err != nil {
		return fmt.Errorf("the Parquet file is damaged or cut short: %w", err)
	}
	columns, err := parquetColumns(file.Schema(), s.Columns)
	if err != nil {
		return err
	}
	row := Row{Values: make([]string, len(columns)), unit: "row"}
	for _, group := range file.RowGroups() {
		if err := s.readRowGroup(group, columns, &row); err != nil {
			return err
		}
		s.Progress(int(float64(size) * float64(group.NumRows()) / float64(max(file.NumRows(), 1))))
	}
	return nil
}

// A parquetColumn reads one column as text, a batch at a time.
type parquetColumn struct {
	index  int
	spell  speller
	reader parquet.ColumnChunkValueReader
	values [batchRows]parquet.Value
	texts  []string
}

// parquetColumns names a field of a struct as "outer.inner".
func parquetColumns(schema *parquet.Schema, wanted []string) (columns []*parquetColumn, err error) {
	var names []string
	for _, path := range schema.Columns() {
		names = append(names, strings.Join(path, "."))
	}
	positions, err := locate(wanted, names)
	if err != nil {
		return nil, err
	}
	for _, at := range positions {
		leaf, _ := schema.Lookup(schema.Columns()[at]...)
		if leaf.MaxRepetitionLevel > 0 {
			return nil, fmt.Errorf("the column %q is a list", names[at])
		}
		columns = append(columns, &parquetColumn{index: leaf.ColumnIndex, spell: spellerOf(leaf.Node.Type())})
	}
	return columns, nil
}

func (s Scan) readRowGroup(group parquet.RowGroup, columns []*parquetColumn, row *Row) error {
	for _, c := range columns {
		c.reader, c.texts = parquet.NewColumnChunkValueReader(group.ColumnChunks()[c.index]), nil
		defer c.reader.Close()
	}
	for range group.NumRows() {
		row.number++
		for i, c := range columns {
			if len(c.texts) == 0 {
				if err := c.refill(); err != nil {
					return fmt.Errorf("%s: the Parquet file is damaged: %w", row.Place(), err)
				}
			}
			row.Values[i], c.texts = c.texts[0], c.texts[1:]
		}
		if err := s.Visit(row); err != nil {
			return err
		}
	}
	return nil
}

// refill cuts the texts of a batch from one string, which saves an allocation for each.
func (c *parquetColumn) refill() error {
	n, err := c.reader.ReadValues(c.values[:])
	if n == 0 {
		return errors.Join(err, io.ErrUnexpectedEOF)
	}
	var ends [batchRows]int
	joined := make([]byte, 0, 40*n)
	for i, value := range c.values[:n] {
		if !value.IsNull() {
			joined = c.spell(joined, value)
		}
		ends[i] = len(joined)
	}
	all, start := string(joined), 0
	c.texts = make([]string, n)
	for i, end := range ends[:n] {
		c.texts[i], start = all[start:end], end
	}
	return nil
}
