package main

import (
	"bytes"
	"cmp"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/bitloom/bitloom/internal/tools/cli"
	"github.com/bitloom/bitloom/test/harness"
)

// eventsQuery writes a month of events in order of time, as a warehouse exports them. It takes the counts of events and users.
const eventsQuery = `COPY (
	SELECT md5((hash(i) %% %[2]d)::VARCHAR)::UUID AS user_id,
		TIMESTAMP '2026-06-01' + to_seconds(i * 30 * 86400 // %[1]d) AS ts,
		['ios', 'android', 'web'][1 + (hash(i + 1) %% 3)::INT] AS platform
	FROM range(%[1]d) events(i)
) TO '/dev/stdout' (FORMAT csv)`

// setBitsQuery numbers the users of a file, and writes a SETBIT for each event in Redis's protocol.
// It is the fastest form that we found. It sniffs nothing, leaves UUIDs as text, keeps no order, and
// formats each user and each day once. Dropping repeats, sorting and inline commands were all slower.
// It keeps no dictionary for a later import, which favours it.
const setBitsQuery = `SET preserve_insertion_order = false;
COPY (
	WITH events AS MATERIALIZED (
		SELECT user_id, ts::DATE AS day
		FROM read_csv('%s', header = true, auto_detect = false, columns = {user_id: 'VARCHAR', ts: 'TIMESTAMP', platform: 'VARCHAR'})
	), users AS (
		SELECT user_id, concat(strlen(n::VARCHAR), e'\r\n', n, e'\r\n$1\r\n1') AS tail
		FROM (SELECT user_id, row_number() OVER () - 1 AS n FROM (SELECT DISTINCT user_id FROM events))
	), days AS (
		SELECT day, e'*4\r\n$6\r\nSETBIT\r\n$14\r\n' || strftime(day, 'login:%%Y%%m%%d') || e'\r\n$' AS head
		FROM (SELECT DISTINCT day FROM events)
	)
	SELECT head || tail FROM events JOIN users USING (user_id) JOIN days USING (day)
) TO '/dev/stdout' (FORMAT csv, HEADER false, QUOTE '', ESCAPE '', NEW_LINE '\r\n')`

// importRows time a CSV file's way into an empty server. They need duckdb.
func importRows(s scale) []row {
	// The two routes give a user different offsets, so only counts can agree.
	const overlap = "redis.call('BITOP', 'XOR', KEYS[1], KEYS[1], KEYS[2]) return redis.call('BITCOUNT', KEYS[1])"
	var check []load
	for day := 1; day <= 30; day++ {
		key := fmt.Sprintf("login:202606%02d", day)
		check = append(check, once("BITCOUNT", key), once("EVAL", overlap, 2, "odd", key))
	}
	sized := func(millions int) row {
		events := s.of(millions * million)
		return row{
			name:    fmt.Sprintf("Import of %d M events with UUIDs, against DuckDB and `redis-cli --pipe`", millions),
			measure: importTime(events, max(events/8, 1)), check: check, goal: atLeast(2), allCores: true, oneRound: millions > 10,
		}
	}
	return []row{sized(4), sized(40)}
}

func importTime(events, users int) measure {
	eventsFile := sync.OnceValues(func() (*os.File, error) {
		file, err := cli.TempFile()
		if err != nil {
			return nil, err
		}
		generator := exec.Command("duckdb", "-c", fmt.Sprintf(eventsQuery, events, users))
		generator.Stdout = file
		return file, cmp.Or(runTogether(generator), file.Sync())
	})
	return measure{quantity: duration, take: func(s *server, _ *script) (sample, error) {
		file, err := eventsFile()
		if err != nil {
			return sample{}, err
		}
		if err := s.withConn(flushAll); err != nil {
			return sample{}, err
		}
		programs, err := s.importers(fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), file.Fd()))
		if err != nil {
			return sample{}, err
		}
		var elapsed time.Duration
		spent, err := s.account(func() error {
			start := time.Now()
			defer func() { elapsed = time.Since(start) }()
			return runTogether(programs...)
		})
		spent.figure = elapsed.Seconds()
		return spent, err
	}}
}

func flushAll(conn *harness.Conn) error {
	_, err := ask(conn, "FLUSHALL", "SYNC")
	return err
}

// importers returns the programs that load a file into a server.
func (s *server) importers(path string) ([]*exec.Cmd, error) {
	if s.isBitloom() {
		return []*exec.Cmd{exec.Command(s.options.Path, "import", path, "--url", "redis://"+s.Addr,
			"--id", "user_id", "--time", "ts", "--dict", "users", "--key", "login:%Y%m%d")}, nil
	}
	host, port, err := net.SplitHostPort(s.Addr)
	if err != nil {
		return nil, err
	}
	coder := exec.Command("duckdb", "-c", fmt.Sprintf(setBitsQuery, path))
	sender := exec.Command(filepath.Join(filepath.Dir(*redisPath), "redis-cli"), "-h", host, "-p", port, "--pipe")
	sender.Stdin, err = coder.StdoutPipe()
	return []*exec.Cmd{coder, sender}, err
}

// runTogether starts programs, and waits for them from the last to the first, as a pipeline needs.
func runTogether(programs ...*exec.Cmd) error {
	if len(programs) == 0 {
		return nil
	}
	var complaints bytes.Buffer
	first := programs[0]
	first.Stderr = &complaints
	if err := first.Start(); err != nil {
		return err
	}
	laterErr := runTogether(programs[1:]...)
	if err := cmp.Or(laterErr, first.Wait()); err != nil {
		return fmt.Errorf("%s: %w\n%s", filepath.Base(first.Path), err, &complaints)
	}
	return nil
}
