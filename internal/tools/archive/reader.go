package archive

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/parquet-go/parquet-go"
)

var (
	errDamaged  = errors.New("the file is damaged")
	errChecksum = fmt.Errorf("%w: its rows do not match its checksum", errDamaged)
)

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
	footer, ok := r.file.Lookup(namedLayout)
	if !ok {
		footer, ok = r.file.Lookup(plainLayout)
	}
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
	last, count := int64(-1), int64(0)
	for values, err := range r.column("id", parquet.Int64) {
		if err != nil {
			return err
		}
		for i := range values {
			id := values[i].Int64()
			if id <= last || id/8 >= r.Length {
				return outOfPlace(count + 1)
			}
			for id/8 >= offset+blockSize {
				if err := emit(); err != nil {
					return err
				}
			}
			buffer[id/8-offset] |= 0x80 >> (id % 8)
			last, count = id, count+1
		}
	}
	for offset < r.Length {
		if err := emit(); err != nil {
			return err
		}
	}
	if count != r.IDs || hex.EncodeToString(hash.Sum(nil)) != r.SHA256 {
		return errChecksum
	}
	if err := r.checkKeys(); err != nil || r.Dictionary == nil {
		return err
	}
	return r.checkRealIDs()
}

// checkKeys requires a row of the manifest's key for each id.
func (r *reader) checkKeys() error {
	key, count := label(string(r.Key)), int64(0)
	for values, err := range r.column("key", parquet.ByteArray) {
		if err != nil {
			return err
		}
		for i := range values {
			if count++; count > r.IDs || string(values[i].ByteArray()) != key {
				return outOfPlace(count)
			}
		}
	}
	if count != r.IDs {
		return errChecksum
	}
	return nil
}

func outOfPlace(row int64) error { return fmt.Errorf("%w: row %d is out of place", errDamaged, row) }
