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

// A Server is a client of the server that --url names.
type Server struct {
	*redis.Client
	URL string // with any password masked
}

// The parsers' own errors quote the URL, password and all.
var errBadURL = errors.New("--url must look like redis://[[user]:password@]host[:port][/database], " +
	"with any punctuation in the password percent-encoded")

func connect(ctx context.Context, address string) (*Server, error) {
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
	return &Server{client, parsed.Redacted()}, nil
}
