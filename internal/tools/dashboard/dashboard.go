// Package dashboard serves the report's page, counted afresh for each request.
package dashboard

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/bitloom/bitloom/internal/tools/cli"
	"github.com/bitloom/bitloom/internal/tools/report"
)

const passwordVariable = "BITLOOM_DASHBOARD_PASSWORD"

// Tool is the subcommand.
var Tool = cli.Tool{
	Name:    "dashboard",
	Summary: "Serves the report as a live page, with controls.",
	Syntax:  "--keys FORMAT [--segments PATTERN]... [--listen ADDRESS]",
	Details: `The options of the report choose the first view, which is otherwise the last 90
days. Visitors can change the range and the period, and filter or split by what
--segments, --filter and --split name, but can ask about no other key. Any address
but loopback needs a password. Nothing is written to the server.`,
	Required: []string{"keys"}, TakesParts: true,
	Define: func(flags *flag.FlagSet) cli.Action {
		var o options
		o.view.Define(flags)
		flags.Func("segments", "offer the keys that match `PATTERN` as filters and as a split; may be repeated", func(pattern string) error {
			o.patterns = append(o.patterns, pattern)
			return nil
		})
		flags.StringVar(&o.listen, "listen", "127.0.0.1:8379", "the `ADDRESS` to serve on")
		flags.StringVar(&o.password, "password", "", "ask visitors for this `TEXT`, with any user name (default $"+passwordVariable+")")
		return o.run
	},
}

type options struct {
	view             report.View
	patterns         []string
	listen, password string
}

func (o *options) run(ctx context.Context, server *cli.Server, _ []string) error {
	password := cmp.Or(o.password, os.Getenv(passwordVariable))
	address, err := net.ResolveTCPAddr("tcp", o.listen)
	if err != nil {
		return fmt.Errorf("--listen must look like 127.0.0.1:8379: %w", err)
	}
	if password == "" && !address.IP.IsLoopback() {
		return fmt.Errorf("other machines could reach %s, so set %s or --password", o.listen, passwordVariable)
	}
	site := newSite(server, o.view, o.patterns)
	if err := site.check(ctx); err != nil {
		return err
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return err
	}
	web := &http.Server{Handler: guard(site.routes(), password), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { _ = web.Close() })()
	fmt.Printf("Serving the dashboard at http://%s/\n", listener.Addr())
	if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
