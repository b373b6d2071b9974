// Package report counts a range of daily bitmaps or HyperLogLogs, and shows the result as text, CSV, JSON or a web page.
//
// The server reads a missing key as an empty set. A report does not: it first finds which days have a key, and
// then marks each number as complete, partial or missing according to the days behind it.
package report

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"os"

	"github.com/bitloom/bitloom/internal/tools/cli"
)

// Tool is the subcommand.
var Tool = cli.Tool{
	Name:    "report",
	Summary: "Prints actives, lifecycle, retention and funnels.",
	Syntax:  "--keys FORMAT [--from DATE] [--to DATE] [--html FILE]",
	Details: `A FORMAT names one bitmap or HyperLogLog a day, with %Y or %y, %m, %d, %j and %%.
Without a range, it covers every day that has a key. A day without one is shown as
missing and left out of averages. Weeks begin on Monday; weeks and months count
only their days within the range. Nothing is written to the server.`,
	Required: []string{"keys"}, TakesParts: true,
	Define: func(flags *flag.FlagSet) cli.Action {
		o := options{View: View{By: Daily}}
		o.Define(flags)
		flags.StringVar(&o.format, "format", "text", "print `AS` text, csv or json")
		flags.StringVar(&o.html, "html", "", "also write a self-contained page to `FILE`")
		return o.run
	},
}

var writers = map[string]func(*Report, io.Writer) error{"text": (*Report).writeText, "csv": (*Report).WriteCSV, "json": (*Report).writeJSON}

type options struct {
	View
	format, html string
}

func (o *options) run(ctx context.Context, server *cli.Server, _ []string) (err error) {
	write := writers[o.format]
	if write == nil {
		return errors.New("--format must be text, csv or json")
	}
	var segments []Segment
	if o.Split != "" {
		if segments, err = FindSegments(ctx, server, o.Split); err != nil {
			return err
		}
	}
	r, err := Count(ctx, server, o.View, segments, true)
	if err != nil {
		return err
	}
	if err := write(r, os.Stdout); err != nil || o.html == "" {
		return err
	}
	var html bytes.Buffer
	if err := (Page{Title: r.Title, Report: r}).Write(&html); err != nil {
		return err
	}
	return os.WriteFile(o.html, html.Bytes(), 0o666)
}

func (r *Report) writeJSON(out io.Writer) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}
