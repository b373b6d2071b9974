package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

const defaultURL = "redis://localhost:6379"

// A Server is a client of the server that a URL names.
type Server struct {
	*redis.Client
	URL string // with any password masked
	// NamesDB tells a URL that asks for database 0 from one that asks for none.
	NamesDB bool
}

// Connect reaches the server whose URL was given to an option.
func Connect(ctx context.Context, option, address string) (*Server, error) {
	// The parsers' own errors quote the URL, password and all.
	errBadURL := errors.New(option + " must look like redis://[[user]:password@]host[:port][/database], " +
		"with any punctuation in the password percent-encoded")
	parsed, err := url.Parse(address)
	// With an @ after the host, what was taken for the host is part of a password.
	if err != nil || strings.Contains(parsed.Opaque+parsed.Path+parsed.RawQuery+parsed.Fragment, "@") {
		return nil, errBadURL
	}
	options, err := redis.ParseURL(address)
	if err != nil {
		return nil, errBadURL
	}
	options.Protocol = 2
	options.MaxRetries = -1 // a command whose reply was lost may have run
	options.ReadTimeout = cmp.Or(options.ReadTimeout, time.Minute)
	logging.Disable()
	client := redis.NewClient(options)
	if err := client.Ping(ctx).Err(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot use the server at %s: %w", options.Addr, err), client.Close())
	}
	namesDB := parsed.Query().Has("db") || parsed.Scheme != "unix" && strings.Trim(parsed.Path, "/") != ""
	return &Server{client, parsed.Redacted(), namesDB}, nil
}

// Command returns the words of a command that ends in many items. It points
// at them, because putting an item itself into an interface allocates.
func Command[T string | int](items []T, head ...any) []any {
	words := append(make([]any, 0, len(head)+len(items)), head...)
	for i := range items {
		words = append(words, &items[i])
	}
	return words
}
