// Package dictionary turns ids into offsets and back, by asking one of the server's dictionaries.
package dictionary

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"

	"github.com/bitloom/bitloom/internal/tools/cli"
)

// batchLen keeps each command short, so that the server's other clients do not wait.
const batchLen = 4096

// A Dictionary is a key on a server. Without a key, each id is its own offset, or follows from that and its part.
type Dictionary struct {
	server *cli.Server
	key    string // of one part
	name   string // of all parts
	part   int
}

// Open fails if it is given a key that holds no dictionary.
func Open(ctx context.Context, server *cli.Server, key string) (Dictionary, error) {
	d := At(server, key)
	for part := range server.Parts.Len() {
		if size, err := d.Part(part).Size(ctx); err != nil || size > 0 || key == "" {
			return d, err
		}
	}
	return d, fmt.Errorf("there is no dictionary %q", key)
}

// At is Open for a dictionary that need not exist.
func At(server *cli.Server, key string) Dictionary {
	return Dictionary{server: server, name: key}.Part(0)
}

// Part returns the dictionary of one part.
func (d Dictionary) Part(part int) Dictionary {
	d.key, d.part = d.server.Parts.Key(d.name, part), part
	return d
}

// CheckParts fails unless each part is missing, or is a dictionary whose first ids belong in it. Ids that were
// divided in another way would get second offsets, and be counted twice.
func (d Dictionary) CheckParts(ctx context.Context) error {
	parts, samples := d.server.Parts, []int{0, 1, 2, 3, 4, 5, 6, 7}
	for part := range parts.Len() {
		size, err := d.Part(part).Size(ctx)
		if err != nil || parts == 0 {
			return err
		}
		for name, err := range d.Part(part).Names(ctx, slices.Values(samples[:min(size, len(samples))])) {
			if err != nil {
				return err
			}
			if name.Known && parts.OfID(name.ID) != part {
				return fmt.Errorf("the dictionary %q was not filled with --parts %d: %q has an id of part %d", d.name, parts, d.Part(part).key, parts.OfID(name.ID))
			}
		}
	}
	return nil
}

// Key is empty if ids are offsets.
func (d Dictionary) Key() string { return d.key }

// Size is how many offsets the dictionary has given out.
func (d Dictionary) Size(ctx context.Context) (int, error) {
	if d.key == "" {
		return 0, nil
	}
	size, err := d.server.Do(ctx, "ID.CARD", d.key).Int()
	return size, d.blame(err)
}

func (d Dictionary) blame(err error) error {
	if err != nil {
		return fmt.Errorf("the dictionary %q: %w", d.key, err)
	}
	return nil
}

// Offsets looks ids up, and assigns none.
func (d Dictionary) Offsets(ctx context.Context, ids []string) (offsets []uint32, unknown []string, err error) {
	if d.key == "" {
		for _, id := range ids {
			offset, err := strconv.ParseUint(id, 10, 32)
			if err != nil {
				return nil, nil, err
			}
			offsets = append(offsets, uint32(offset))
		}
		return offsets, nil, nil
	}
	replies, err := ask(ctx, d, "ID.OFFSETS", ids)
	for i, reply := range replies {
		if offset, known := reply.(int64); known {
			offsets = append(offsets, uint32(offset))
		} else {
			unknown = append(unknown, ids[i])
		}
	}
	return offsets, unknown, err
}

// A Name is what the dictionary has for an offset.
type Name struct {
	Offset int
	ID     string
	Known  bool // false if the id was forgotten, or the offset was never given out
}

// Names yields the name of each offset in turn. An error is the last thing that it yields.
func (d Dictionary) Names(ctx context.Context, offsets iter.Seq[int]) iter.Seq2[Name, error] {
	return func(yield func(Name, error) bool) {
		batch := make([]int, 0, batchLen)
		for offset := range offsets {
			if batch = append(batch, offset); len(batch) == batchLen {
				if !d.yieldNames(ctx, batch, yield) {
					return
				}
				batch = batch[:0]
			}
		}
		d.yieldNames(ctx, batch, yield)
	}
}

func (d Dictionary) yieldNames(ctx context.Context, offsets []int, yield func(Name, error) bool) (more bool) {
	var replies []any
	if d.key != "" && len(offsets) > 0 {
		var err error
		if replies, err = ask(ctx, d, "ID.NAMES", offsets); err != nil {
			yield(Name{}, err)
			return false
		}
	}
	for i, offset := range offsets {
		name := Name{Offset: offset}
		if d.key == "" {
			name.ID, name.Known = strconv.Itoa(d.server.Parts.ID(d.part, offset)), true
		} else {
			name.ID, name.Known = replies[i].(string)
		}
		if !yield(name, nil) {
			return false
		}
	}
	return true
}

// ErrForeign means that a bitmap was not written through the dictionary.
var ErrForeign = errors.New("it has an offset that the dictionary never gave out, so it was not written with that dictionary")

// Covers returns ErrForeign if a bitmap has an offset that the dictionary never gave out.
func (d Dictionary) Covers(ctx context.Context, bitmap string) error {
	if d.key == "" {
		return nil
	}
	size, err := d.Size(ctx)
	if err != nil {
		return err
	}
	beyond, err := d.server.BitPosSpan(ctx, bitmap, 1, int64(size), 1<<32, "bit").Result()
	if err != nil || beyond < int64(size) {
		return err
	}
	return d.CheckOffset(ctx, int(beyond)) // a writer may have added the id meanwhile
}

// CheckOffset returns ErrForeign if the dictionary never gave an offset out.
func (d Dictionary) CheckOffset(ctx context.Context, offset int) error {
	if size, err := d.Size(ctx); err != nil || offset < size {
		return err
	}
	return ErrForeign
}

func ask[T string | int](ctx context.Context, d Dictionary, command string, items []T) ([]any, error) {
	replies, err := d.server.Do(ctx, cli.Command(items, command, d.key)...).Slice()
	return replies, d.blame(err)
}
