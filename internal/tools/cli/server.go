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

const (
	defaultURL = "redis://localhost:6379"
	// patience is how long a count may take. It may read years of large bitmaps, once for each segment.
	patience = 30 * time.Minute
)

// A Server is a client of the server that a URL names, or of its whole cluster.
type Server struct {
	redis.UniversalClient
	// Patient is the same for commands that may take long.
	Patient redis.UniversalClient
	Parts   Parts
	URL     string // with any password masked
	// NamesDB tells a URL that asks for database 0 from one that asks for none.
	NamesDB bool

	options redis.Options
	nodes   map[string]*redis.Client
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
	if options.TLSConfig != nil { // so that each node of a cluster is checked against its own name
		options.TLSConfig.ServerName = ""
	}
	given := *options
	client := redis.NewClient(options)
	if err := client.Ping(ctx).Err(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot use the server at %s: %w", options.Addr, err), client.Close())
	}
	namesDB := parsed.Query().Has("db") || parsed.Scheme != "unix" && strings.Trim(parsed.Path, "/") != ""
	s := &Server{UniversalClient: client, Patient: client.WithTimeout(patience), URL: parsed.Redacted(), NamesDB: namesDB, options: given, nodes: map[string]*redis.Client{}}
	if !isNode(ctx, client) {
		return s, nil
	}
	s.UniversalClient, s.Patient = newClusterClient(options, options.ReadTimeout), newClusterClient(options, patience)
	return s, client.Close()
}

// Close ends all connections.
func (s *Server) Close() {
	_, _ = s.UniversalClient.Close(), s.Patient.Close() // they may share theirs
	for _, node := range s.nodes {
		_ = node.Close()
	}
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
