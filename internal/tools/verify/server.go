package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/bitloom/bitloom/internal/tools/cli"
)

// A server is one side of the comparison.
type server struct {
	name        string
	conn        *redis.Conn
	db          int
	namesDB     bool
	fieldExpiry bool // Redis before 7.4 and Valkey before 9 have none
	queue       []request
}

func newServer(name string, s cli.Primary, namesDB bool) *server {
	return &server{name: name, conn: s.Conn(), db: s.Options().DB, namesDB: namesDB}
}

// info returns the fields of a section of INFO.
func (s *server) info(ctx context.Context, section ...string) (map[string]string, error) {
	text, err := s.conn.Info(ctx, section...).Result()
	fields := map[string]string{}
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		fields[name] = value
	}
	return fields, err
}

// A pair is A and B.
type pair [2]*server

func (p pair) close() {
	for _, s := range p {
		_ = s.conn.Close()
	}
}

// each does a job on both servers at once, and sends whatever it has asked.
func (p pair) each(ctx context.Context, job func(side int, s *server) error) error {
	var running sync.WaitGroup
	var errs [2]error
	for side, s := range p {
		running.Go(func() {
			if err := cmp.Or(job(side, s), s.flush(ctx)); err != nil {
				errs[side] = fmt.Errorf("server %s: %w", s.name, err)
			}
		})
	}
	running.Wait()
	return cmp.Or(errs[:]...)
}

// flush sends whatever has been asked of either server.
func (p pair) flush(ctx context.Context) error {
	return p.each(ctx, func(int, *server) error { return nil })
}

// introduce learns what the servers can do, and returns the databases to compare.
func (p pair) introduce(ctx context.Context) (databases [][2]int, err error) {
	var info [2]map[string]string
	err = p.each(ctx, func(side int, s *server) (err error) {
		_ = s.conn.Do(ctx, "CLIENT", "NO-TOUCH", "ON").Err() // before Redis 7.2, reads count as uses for eviction
		s.ask(func(reply any) { s.fieldExpiry = at(reply, 0) != nil }, "COMMAND", "INFO", "HPEXPIRETIME")
		info[side], err = s.info(ctx)
		return err
	})
	a, b := p[0], p[1]
	switch twoDatabases := a.namesDB && b.namesDB && a.db != b.db; {
	case err != nil:
		return nil, err
	case twoDatabases:
		return [][2]int{{a.db, b.db}}, nil
	case info[0]["run_id"] != "" && info[0]["run_id"] == info[1]["run_id"]:
		return nil, errors.New("--url and --against lead to the same server")
	case a.namesDB || b.namesDB:
		return [][2]int{{max(a.db, b.db), max(a.db, b.db)}}, nil
	}
	maps.Copy(info[0], info[1])
	databases = [][2]int{{0, 0}}
	for field := range info[0] {
		if db, err := strconv.Atoi(strings.TrimPrefix(field, "db")); err == nil && db > 0 {
			databases = append(databases, [2]int{db, db})
		}
	}
	slices.SortFunc(databases, func(x, y [2]int) int { return x[0] - y[0] })
	return databases, nil
}

// primary returns the server that the other follows.
func (p pair) primary(ctx context.Context) (*server, error) {
	info, err := p.replication(ctx)
	if err != nil {
		return nil, err
	}
	for side, s := range p {
		if info[side]["role"] == "master" && info[1-side]["role"] == "slave" && shareStream(info) {
			return s, nil
		}
	}
	return nil, errors.New("--pause needs one server to be the primary of the other")
}

// offsets returns how far each has come in the stream of writes that they share,
// or zeros if they share none.
func (p pair) offsets(ctx context.Context) (behind, ahead int64, err error) {
	info, err := p.replication(ctx)
	if err != nil || !shareStream(info) {
		return 0, 0, err
	}
	a, _ := strconv.ParseInt(info[0]["master_repl_offset"], 10, 64)
	b, _ := strconv.ParseInt(info[1]["master_repl_offset"], 10, 64)
	return min(a, b), max(a, b), nil
}

func (p pair) replication(ctx context.Context) (info [2]map[string]string, err error) {
	err = p.each(ctx, func(side int, s *server) (err error) {
		info[side], err = s.info(ctx, "replication")
		return err
	})
	return info, err
}

func shareStream(info [2]map[string]string) bool {
	return info[0]["master_replid"] == info[1]["master_replid"]
}
