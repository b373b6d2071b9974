// Package cli is what the subcommands share: options, help, the connection and the progress bar.
package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"

	"github.com/redis/go-redis/v9"
)

const headroom = 32 << 20

// A Tool is a subcommand.
type Tool struct {
	Name              string
	Summary           string
	Syntax            string
	Details           string
	Required          []string // the options that must be given
	Operand           string   // what the other arguments are, if it takes any; it then needs at least one
	OperandIsOptional bool
	TakesParts        bool
	// Define declares the tool's options, and returns what to run once they are parsed.
	Define func(*flag.FlagSet) Action
}

// An Action does a tool's work. Its context ends on SIGINT or SIGTERM.
type Action func(ctx context.Context, server *Server, operands []string) error

// Run parses the arguments that follow the tool's name, connects, and does the work.
func (t Tool) Run(args []string) error {
	flags := flag.NewFlagSet(t.Name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	address := flags.String("url", defaultURL, "the `URL` of the server, or of any node of a cluster: redis[s]://[[user]:password@]host[:port][/database]")
	var parts Parts
	if t.TakesParts {
		flags.Var(&parts, "parts", "the ids are divided into `N` parts, and every key has "+Placeholder+" in the place of its part")
	}
	action := t.Define(flags)
	operands, err := t.parse(flags, args)
	if errors.Is(err, flag.ErrHelp) {
		_, err = fmt.Print(t.help(flags))
		return err
	}
	if err != nil {
		return fmt.Errorf("%w; see bitloom %s --help", err, t.Name)
	}

	// A tool keeps little and discards much, so the collector would run all the time.
	// It waits for as much garbage as there is heap, and these bytes are never resident.
	defer runtime.KeepAlive(make([]byte, headroom))

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	server, err := Connect(ctx, "--url", *address)
	if err != nil {
		return err
	}
	defer server.Close()
	server.Parts = parts
	switch err = action(ctx, server, operands); {
	case err != nil && ctx.Err() != nil:
		return errors.New("interrupted")
	case redis.HasErrorPrefix(err, "CROSSSLOT"), errors.Is(err, redis.ErrCrossSlot):
		return fmt.Errorf("%w\nIn a cluster, keys that are used together need the same hash tag, such as %s with --parts", err, Placeholder)
	}
	return err
}

// parse lets options follow operands. It never repeats an operand, which may be a misplaced password.
func (t Tool) parse(flags *flag.FlagSet, args []string) (operands []string, err error) {
	for {
		if err := flags.Parse(args); err != nil {
			return nil, err
		}
		if flags.NArg() == 0 {
			break
		}
		if strings.Contains(flags.Arg(0), "://") {
			return nil, errors.New("a server's address goes after --url")
		}
		operands, args = append(operands, flags.Arg(0)), flags.Args()[1:]
	}
	for _, name := range t.Required {
		if flags.Lookup(name).Value.String() == "" {
			return nil, fmt.Errorf("--%s is required", name)
		}
	}
	switch {
	case t.Operand == "" && len(operands) > 0:
		return nil, errors.New("an argument belongs to no option")
	case t.Operand != "" && len(operands) == 0 && !t.OperandIsOptional:
		return nil, fmt.Errorf("%s is required", t.Operand)
	}
	return operands, nil
}

func (t Tool) help(flags *flag.FlagSet) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Usage: bitloom %s %s\n\n%s\n\n%s\n\nOptions:\n", t.Name, t.Syntax, t.Summary, t.Details)
	flags.VisitAll(func(option *flag.Flag) {
		value, usage := flag.UnquoteUsage(option)
		if value != "" && option.DefValue != "" {
			usage += " (default " + option.DefValue + ")"
		}
		fmt.Fprintf(&text, "  --%-17s %s\n", option.Name+" "+value, usage)
	})
	return text.String()
}
