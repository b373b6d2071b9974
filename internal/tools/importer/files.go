package importer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/bitloom/bitloom/internal/tools/cli"
	"github.com/bitloom/bitloom/internal/tools/importer/table"
)

const (
	standardInput = "-"
	// badRowsShown is how many skipped rows are named.
	badRowsShown = 10
)

// A fileReader turns files into batches.
type fileReader struct {
	events  *eventParser
	skipBad bool

	batch         *batch
	rows, skipped int
	complaints    []string // about the first rows that were skipped
}

// read hands over all the rows, and then names the first that it skipped, and the columns that it filled in.
func (r *fileReader) read(ctx context.Context, paths []string, take func(*batch) error) error {
	if err := r.feed(ctx, paths, take); err != nil {
		return err
	}
	for _, complaint := range r.complaints {
		fmt.Fprintln(os.Stderr, "Skipped", complaint)
	}
	// JSON Lines has no header, so this is the only sign of a mistyped column.
	columns := r.events.columns
	for at, rows := range r.events.filledIn {
		if rows > 0 && !slices.Contains(columns[r.events.firstValue:at], columns[at]) {
			fmt.Fprintf(os.Stderr, "%q was empty in %d of %s, and became %q.\n", columns[at], rows, cli.Count(r.rows, "row"), r.events.placeholder)
		}
	}
	switch {
	case r.rows > 0:
		return nil
	case r.skipped > 0:
		return fmt.Errorf("there are no good rows, and %s", cli.Count(r.skipped, "bad row"))
	}
	return errors.New("there are no rows")
}

// feed reads the next batch while it hands over the one before. A failure drops the
// rows that are still being gathered, so a small file goes in whole or not at all.
func (r *fileReader) feed(ctx context.Context, paths []string, take func(*batch) error) error {
	size, err := totalSize(paths)
	if err != nil {
		return err
	}
	progress := cli.StartProgress("Reading", size)
	defer progress.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	batches, ended := make(chan *batch), make(chan error, 1)
	go func() {
		ended <- r.readAll(paths, progress, func(b *batch) error {
			select {
			case batches <- b:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	}()
	for {
		select {
		case b := <-batches:
			if err := take(b); err != nil {
				return err
			}
		case err := <-ended:
			return err
		case <-ctx.Done(): // the reader may be waiting for a pipe
			return ctx.Err()
		}
	}
}

// totalSize also finds a missing file before anything is written.
func totalSize(paths []string) (size int64, err error) {
	known := true
	for _, path := range paths {
		info, err := os.Stdin.Stat()
		if path != standardInput {
			info, err = os.Stat(path)
		}
		if err != nil {
			return 0, err
		}
		if info.IsDir() {
			return 0, fmt.Errorf("%s is a directory; name the files in it", path)
		}
		size, known = size+info.Size(), known && info.Mode().IsRegular()
	}
	if !known {
		return cli.UnknownTotal, nil
	}
	return size, nil
}

func (r *fileReader) readAll(paths []string, progress cli.Progress, send func(*batch) error) error {
	r.batch = newBatch()
	for _, path := range paths {
		if err := r.readFile(path, progress, send); err != nil {
			return err
		}
	}
	return send(r.batch)
}

func (r *fileReader) readFile(path string, progress cli.Progress, send func(*batch) error) (err error) {
	file, name := os.Stdin, "standard input"
	if path != standardInput {
		if file, err = os.Open(path); err != nil {
			return err
		}
		defer file.Close()
		name = path
	}
	r.events.ids = idReader{exact: r.events.ids.exact} // one intact file says nothing about the next
	scan := table.Scan{Columns: r.events.columns, Progress: progress.Add, Visit: func(row *table.Row) error {
		if err := r.add(name, row); err != nil || r.batch.size < batchSize {
			return err
		}
		full := r.batch
		r.batch = newBatch()
		return send(full)
	}}
	if err := scan.Read(file); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (r *fileReader) add(file string, row *table.Row) error {
	err := row.Fault
	if err == nil {
		err = r.events.add(r.batch, row.Values)
	}
	switch {
	case err == nil:
		r.rows++
		return nil
	case !r.skipBad || errors.Is(err, errNoOffset) || errors.Is(err, errZeroed):
		return fmt.Errorf("%s: %w", row.Place(), err)
	case r.skipped < badRowsShown:
		r.complaints = append(r.complaints, fmt.Sprintf("%s: %s: %v", file, row.Place(), err))
	}
	r.skipped++
	return nil
}

// summary describes the rows that were read, as in "5 rows from 2026-06-01 to 2026-06-02".
func (r *fileReader) summary() string {
	text := cli.Count(r.rows, "row")
	if r.events.calendar != nil {
		text += fmt.Sprintf(" from %s to %s", r.events.first, r.events.last)
	}
	if r.skipBad {
		text += ", and skipped " + cli.Count(r.skipped, "bad row")
	}
	return text
}
