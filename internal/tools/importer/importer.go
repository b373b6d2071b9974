// Package importer loads files of events into bitmaps and HyperLogLogs, or compares them with the server.
//
// One goroutine reads rows and gathers their ids by key, while another sends the batch before.
// Adding an id twice changes nothing, so an import can always be run again.
package importer

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"

	"golang.org/x/term"

	"github.com/bitloom/bitloom/internal/tools/cli"
	"github.com/bitloom/bitloom/internal/tools/dictionary"
)

// Tool is the subcommand.
var Tool = cli.Tool{
	Name:    "import",
	Summary: "Loads events from CSV, TSV, JSON Lines or Parquet into bitmaps.",
	Syntax:  "[FILE...] --id COLUMN [--time COLUMN] [--dict KEY] --key FORMAT...",
	Details: `Files may be gzipped. With no FILE, or with -, it reads standard input. A FORMAT
names a key with %Y or %y, %m, %d, %j, %{column} and %%. Times are ISO 8601, plain
dates, or epoch seconds, milliseconds or microseconds. Running it again is harmless.

  bitloom import events.csv --id user_id --time ts --dict users \
    --key 'login:%Y%m%d' --key 'login:%{platform}:%Y%m%d'`,
	Required: []string{"id"},
	Operand:  "a file", OperandIsOptional: true, TakesParts: true,
	Define: func(flags *flag.FlagSet) cli.Action {
		var o options
		flags.StringVar(&o.id, "id", "", "the `COLUMN` that says who")
		flags.StringVar(&o.time, "time", "", "the `COLUMN` that says when")
		flags.Func("key", "the `FORMAT` of the bitmaps; may be repeated", appendTo(&o.keys))
		flags.Func("hll", "the `FORMAT` of HyperLogLogs to feed; may be repeated", appendTo(&o.hlls))
		flags.StringVar(&o.dict, "dict", "", "the dictionary `KEY` that turns ids into offsets; without it, ids are offsets")
		flags.StringVar(&o.zone, "zone", "UTC", "the `ZONE` in which days are cut, such as Asia/Shanghai")
		flags.StringVar(&o.inputZone, "input-zone", "", "the `ZONE` of times that have no offset")
		flags.StringVar(&o.timeFormat, "time-format", "", "how times are written, as strptime's `TEXT`, such as '%d/%m/%Y %H:%M'")
		flags.StringVar(&o.empty, "empty", "", "the `TEXT` that %{column} inserts for an empty value; without it, the row is bad")
		flags.BoolVar(&o.exactIDs, "exact-ids", false, "take ids as they are, even those that look damaged, such as NULL or 1.2E+17")
		flags.BoolVar(&o.skipBad, "skip-bad", false, "count bad rows and go on")
		flags.BoolVar(&o.check, "check", false, "write nothing, and list the ids that only the files or only the server has")
		return o.run
	},
}

type options struct {
	id, time, dict, empty       string
	keys, hlls                  []string
	zone, inputZone, timeFormat string
	exactIDs, skipBad, check    bool
}

func appendTo(formats *[]string) func(string) error {
	return func(format string) error {
		if format == "" {
			return errors.New("a key needs a name")
		}
		*formats = append(*formats, format)
		return nil
	}
}

func (o *options) run(ctx context.Context, server *cli.Server, paths []string) error {
	if len(o.keys)+len(o.hlls) == 0 {
		return errors.New("--key or --hll is required; see bitloom import --help")
	}
	if len(paths) == 0 {
		if term.IsTerminal(int(os.Stdin.Fd())) {
			return errors.New("a file is required; see bitloom import --help")
		}
		paths = []string{standardInput}
	}
	if err := server.Parts.Check(slices.Concat(o.keys, o.hlls, []string{o.dict})...); err != nil {
		return err
	}
	events, err := newEventParser(o, server.Parts)
	if err != nil {
		return err
	}
	dict := dictionary.At(server, o.dict)
	if err := dict.CheckParts(ctx); err != nil {
		return err
	}
	files := &fileReader{events: events, skipBad: o.skipBad}
	if o.check {
		return check(ctx, server, dict, files, paths)
	}
	w := writer{server: server, dict: dict}
	if err := files.read(ctx, paths, func(b *batch) error { return w.write(ctx, b) }); err != nil {
		if w.begun {
			return fmt.Errorf("%w\nSome earlier rows may have been written. Importing them again is harmless", err)
		}
		return err
	}
	outcome := "Imported " + files.summary() + "."
	if len(o.keys) > 0 {
		outcome += " That set " + cli.Count(int(w.newBits), "new bit") + "."
	}
	_, err = fmt.Println(outcome)
	return err
}
