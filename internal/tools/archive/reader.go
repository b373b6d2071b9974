package archive

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/parquet-go/parquet-go"
)

var errDamaged = errors.New("the file is damaged")

// A reader decodes one file.
type reader struct {
	manifest
	file *parquet.File
}

// withReader opens a file for the length of a call.
func withReader(path string, use func(*reader) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // parquet-go panics on some malformed files
			err = fmt.Errorf("%w: %v", errDamaged, cause)
		}
	}()
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	var r reader
	if r.file, err = parquet.OpenFile(file, info.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true)); err != nil {
		return fmt.Errorf("%w: %w", errDamaged, err)
	}
	footer, ok := r.file.Lookup(manifestKey)
	if !ok {
		return refusal("the file was not written by bitloom archive")
	}
	if json.Unmarshal([]byte(footer), &r.manifest) != nil || r.Length < 0 || r.Length > maxLength || r.ExpiresAt < 0 {
		return fmt.Errorf("%w: its manifest is invalid", errDamaged)
	}
	return use(&r)
}

// blocks rebuilds the string. What visit has seen is to be trusted only once blocks returns nil.
func (r *reader) blocks(visit func(offset int64, block []byte) error) error {
	hash, buffer, offset := sha256.New(), make([]byte, min(blockSize, r.Length)), int64(0)
	emit := func() error {
		block := buffer[:min(blockSize, r.Length-offset)]
		hash.Write(block)
		err := visit(offset, block)
		clear(block)
		offset += blockSize
		return err
	}
	key, last, count := label(string(r.Key)), int64(-1), int64(0)
	for rows, err := range r.batches() {
		if err != nil {
			return fmt.Errorf("%w: %w", errDamaged, err)
		}
		for _, row := range rows {
			if row.Key != key || row.ID <= last || row.ID/8 >= r.Length {
				return fmt.Errorf("%w: row %d is out of place", errDamaged, count+1)
			}
			for row.ID/8 >= offset+blockSize {
				if err := emit(); err != nil {
					return err
				}
			}
			buffer[row.ID/8-offset] |= 0x80 >> (row.ID % 8)
			last, count = row.ID, count+1
		}
	}
	for offset < r.Length {
		if err := emit(); err != nil {
			return err
		}
	}
	if count != r.IDs || hex.EncodeToString(hash.Sum(nil)) != r.SHA256 {
		return fmt.Errorf("%w: its rows do not match its checksum", errDamaged)
	}
	return nil
}

func (r *reader) batches() iter.Seq2[[]row, error] {
	return func(yield func([]row, error) bool) {
		source, rows := parquet.NewGenericReader[row](r.file), make([]row, batchRows)
		defer source.Close()
		for {
			n, err := source.Read(rows)
			if errors.Is(err, io.EOF) {
				yield(rows[:n], nil)
				return
			}
			if !yield(rows[:n], err) {
				return
			}
		}
	}
}
