// Package export writes out the ids of a segment.
//
// The query is worked out here, a window of the bitmaps at a time. So the server stores
// nothing, and an export works on a replica, on a full server and for a user who may only read.
package export

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"

	"github.com/bitloom/bitloom/internal/tools/cli"
	"github.com/bitloom/bitloom/internal/tools/dictionary"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// Tool is the subcommand.
var Tool = cli.Tool{
	Name:    "export",
	Summary: "Prints the ids that a query selects from bitmaps.",
	Syntax:  "[--query QUERY] [--dict KEY] KEY...",
	Details: `A query is that of BM.COUNT, and names the keys by their position, from 1.
Nothing is written to the server. To list who came on the first day and not the second:

  bitloom export --query '1 - 2' --dict users login:20260601 login:20260602`,
	Operand: "a key", TakesParts: true,
	Define: func(flags *flag.FlagSet) cli.Action {
		var o options
		flags.StringVar(&o.query, "query", "OR", "the `QUERY`, such as '1 - 2' or 'atleast(5, 1..30)'")
		flags.StringVar(&o.dict, "dict", "", "the dictionary `KEY` that turns offsets into ids; without it, offsets are printed")
		flags.StringVar(&o.format, "format", "lines", "the `FORMAT`: lines, jsonl, or csv for a spreadsheet")
		return o.run
	},
}

type options struct{ query, dict, format string }

func (o *options) run(ctx context.Context, server *cli.Server, keys []string) error {
	begin := formats[o.format]
	if begin == nil {
		return errors.New("--format must be lines, jsonl or csv")
	}
	query, err := bitmap.ParseQuery(o.query, len(keys))
	if err != nil {
		return fmt.Errorf("--query: %w", err)
	}
	if err := server.Parts.Check(append([]string{o.dict}, keys...)...); err != nil {
		return err
	}
	dict, err := dictionary.Open(ctx, server, o.dict)
	if err != nil {
		return err
	}
	if err := checkKeys(ctx, server, dict, keys); err != nil {
		return err
	}
	out := bufio.NewWriter(os.Stdout)
	write, forgotten := begin(out), 0
	for part := range server.Parts.Len() {
		members := segment{server: server, query: query}
		for _, key := range keys {
			members.keys = append(members.keys, server.Parts.Key(key, part))
		}
		for name, err := range dict.Part(part).Names(ctx, members.offsets(ctx)) {
			if name.Known {
				err = write(name.ID)
			} else {
				forgotten++
			}
			if err != nil {
				return err
			}
		}
		if members.err != nil {
			return errors.Join(members.err, out.Flush())
		}
	}
	if forgotten > 0 {
		fmt.Fprintf(os.Stderr, "Left out %s.\n", cli.Count(forgotten, "forgotten id"))
	}
	return out.Flush()
}

// checkKeys lets some keys be missing, as BM.COUNT does, but names them: a mistyped one changes the segment.
func checkKeys(ctx context.Context, server *cli.Server, dict dictionary.Dictionary, keys []string) error {
	kinds, err := server.Kinds(ctx, keys)
	if err != nil {
		return err
	}
	for i, kind := range kinds {
		switch kind {
		case cli.Bitmap:
			for part := range server.Parts.Len() {
				key := server.Parts.Key(keys[i], part)
				if err := dict.Part(part).Covers(ctx, key); err != nil {
					return fmt.Errorf("%q: %w", key, err)
				}
			}
		case cli.Empty:
			fmt.Fprintf(os.Stderr, "%q is missing or empty.\n", keys[i])
		default:
			return fmt.Errorf("%q holds %s, not %s", keys[i], kind, cli.Bitmap)
		}
	}
	if !slices.Contains(kinds, cli.Bitmap) {
		return errors.New("none of the keys holds a bitmap")
	}
	return nil
}
