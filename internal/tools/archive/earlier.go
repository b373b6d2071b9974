package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/bitloom/bitloom/internal/tools/cli"
	"github.com/bitloom/bitloom/internal/tools/dictionary"
)

// An earlier is what a file held before a merge, checked and unpacked into a temporary file.
type earlier struct {
	manifest
	bytes *os.File
}

// openEarlier returns nil if there is no file.
func openEarlier(ctx context.Context, path, key string, dict dictionary.Dictionary) (*earlier, error) {
	unpacked, err := cli.TempFile()
	if err != nil {
		return nil, err
	}
	e := &earlier{bytes: unpacked}
	if err = withReader(path, func(r *reader) error { return e.unpack(ctx, r, key, dict) }); err == nil {
		return e, nil
	}
	if _ = unpacked.Close(); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return nil, fmt.Errorf("%s: %w", path, err)
}

func (e *earlier) unpack(ctx context.Context, r *reader, key string, dict dictionary.Dictionary) error {
	e.manifest = r.manifest
	switch {
	case string(e.Key) != key:
		return refusal(fmt.Sprintf("it holds the key %q", e.Key))
	case e.Dictionary != nil && string(e.Dictionary) != dict.Key():
		return refusal(fmt.Sprintf("it has real ids, so it needs --dict %q", e.Dictionary))
	}
	err := r.blocks(func(offset int64, block []byte) (err error) {
		if offset == 0 && cli.IsHyperLogLog(string(block)) {
			return refusal("it holds a HyperLogLog")
		}
		if !bytes.HasPrefix(zeros[:], block) {
			_, err = e.bytes.WriteAt(block, offset)
		}
		return errors.Join(err, ctx.Err())
	})
	if err != nil || e.Dictionary == nil {
		return err
	}
	return r.agreesWith(ctx, dict)
}

// joinedTo returns the union with a key, and makes the key's manifest describe that.
func (e *earlier) joinedTo(fetch source, m *manifest) source {
	m.Length, m.ExpiresAt = max(m.Length, e.Length), laterExpiry(m.ExpiresAt, e.ExpiresAt)
	return func(offset int64) ([]byte, error) {
		union := make([]byte, min(blockSize, m.Length-offset))
		if _, err := e.bytes.ReadAt(union, offset); err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		block, err := fetch(offset)
		for i := range min(len(block), len(union)) { // a key that has grown is found out later
			union[i] |= block[i]
		}
		return union, err
	}
}

// laterExpiry lets no id go sooner for being merged. Zero is never.
func laterExpiry(a, b int64) int64 {
	if a == 0 || b == 0 {
		return 0
	}
	return max(a, b)
}
