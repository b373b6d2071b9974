package importer

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/bitloom/bitloom/internal/tools/cli"
	"github.com/bitloom/bitloom/internal/tools/dictionary"
	"github.com/bitloom/bitloom/pkg/bitmap"
	"github.com/bitloom/bitloom/pkg/hll"
	"github.com/bitloom/bitloom/pkg/ids"
)

// A checker compares the files with the server, one key at a time.
type checker struct {
	server *cli.Server
	dict   dictionary.Dictionary
	spill  *spill
	out    *bufio.Writer
}

func check(ctx context.Context, server *cli.Server, dict dictionary.Dictionary, files *fileReader, paths []string) (err error) {
	c := checker{server: server, dict: dict, out: bufio.NewWriter(os.Stdout)}
	defer func() { err = cmp.Or(c.out.Flush(), err) }()
	if c.spill, err = newSpill(); err != nil {
		return err
	}
	defer c.spill.file.Close()
	err = files.read(ctx, paths, func(b *batch) error {
		return cmp.Or(checkKinds(ctx, server, b.groups), c.spill.add(b))
	})
	if err != nil {
		return err
	}
	unequal, err := c.compareAll(ctx)
	if err != nil {
		return err
	}
	keys := len(c.spill.keys)
	fmt.Fprintf(c.out, "Checked %s. Of %s, %d same and %d different.\n", files.summary(), cli.Count(keys, "key"), keys-unequal, unequal)
	if unequal > 0 {
		return errors.New("the file and the server differ")
	}
	return nil
}

func (c *checker) compareAll(ctx context.Context) (unequal int, err error) {
	progress := cli.StartProgress("Comparing", int64(len(c.spill.keys)))
	defer progress.Close()
	for _, key := range slices.Sorted(maps.Keys(c.spill.keys)) {
		compare := c.compareBitmap
		if c.spill.keys[key].hll {
			compare = c.compareSketch
		}
		allEqual := true
		for part := range c.server.Parts.Len() {
			equal, err := compare(ctx, key, part)
			if err != nil {
				return 0, fmt.Errorf("%q: %w", c.server.Parts.Key(key, part), err)
			}
			allEqual = allEqual && equal
		}
		if !allEqual {
			unequal++
		}
		progress.Add(1)
	}
	return unequal, nil
}

func (c *checker) compareBitmap(ctx context.Context, name string, part int) (equal bool, err error) {
	key, dict := c.server.Parts.Key(name, part), c.dict.Part(part)
	inFiles, strangers := new(bitmap.Bitmap), ids.New()
	err = c.spill.each(name, part, func(chunk []string) error {
		offsets, unknown, err := dict.Offsets(ctx, chunk)
		inFiles.SetAll(offsets, true)
		for _, id := range unknown {
			if _, err := strangers.Assign([]byte(id)); err != nil {
				return err
			}
		}
		return err
	})
	if err != nil {
		return false, err
	}
	onServer, err := c.download(ctx, key)
	if err != nil {
		return false, err
	}
	onlyFiles, onlyServer := bitmap.Combine(bitmap.Diff, inFiles, onServer), bitmap.Combine(bitmap.Diff, onServer, inFiles)
	missing, surplus := onlyFiles.Count()+strangers.Len(), onlyServer.Count()
	if missing+surplus == 0 {
		return true, nil
	}
	fmt.Fprintf(c.out, "%q: %d only in the file, %d only on the server\n", key, missing, surplus)
	for offset := range uint32(strangers.Len()) {
		id, _ := strangers.AppendName(nil, offset)
		c.printID("file", string(id))
	}
	return false, cmp.Or(c.list(ctx, dict, "file", onlyFiles), c.list(ctx, dict, "server", onlyServer))
}

func (c *checker) download(ctx context.Context, key string) (*bitmap.Bitmap, error) {
	data, err := c.server.Do(ctx, "BM.EXPORT", key).Text()
	if err != nil {
		return nil, err
	}
	return bitmap.FromRoaring([]byte(data))
}

func (c *checker) list(ctx context.Context, dict dictionary.Dictionary, side string, bits *bitmap.Bitmap) error {
	for name, err := range dict.Names(ctx, bits.Offsets(true, 0, 8*bits.Len())) {
		switch {
		case err != nil:
			return err
		case name.Known:
			c.printID(side, name.ID)
		default:
			fmt.Fprintf(c.out, "  %-6s offset %d, which has no id\n", side, name.Offset)
		}
	}
	return nil
}

func (c *checker) printID(side, id string) { fmt.Fprintf(c.out, "  %-6s %q\n", side, id) }

// compareSketch compares registers, since a HyperLogLog keeps no ids. The same ids give the same registers.
func (c *checker) compareSketch(ctx context.Context, name string, part int) (equal bool, err error) {
	key := c.server.Parts.Key(name, part)
	inFiles, onServer := hll.New(), hll.New()
	err = c.spill.each(name, part, func(chunk []string) error {
		for _, id := range chunk {
			inFiles.Add([]byte(id))
		}
		return ctx.Err()
	})
	if err != nil {
		return false, err
	}
	data, err := c.server.Get(ctx, key).Bytes()
	if err == nil {
		onServer, err = hll.Parse(data)
	}
	if err != nil && !errors.Is(err, redis.Nil) {
		return false, err
	}
	var ours, theirs hll.Union
	ours.Add(inFiles)
	theirs.Add(onServer)
	for i := range hll.Registers {
		if ours.Register(i) != theirs.Register(i) {
			fileCount, fileErr := ours.Count()
			serverCount, serverErr := theirs.Count()
			fmt.Fprintf(c.out, "%q: the HyperLogLogs differ, with about %d in the file and %d on the server\n", key, fileCount, serverCount)
			return false, cmp.Or(fileErr, serverErr)
		}
	}
	return true, nil
}
