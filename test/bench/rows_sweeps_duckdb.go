package main

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strconv"
	"strings"
)

const duckDB = "DuckDB"

func hasDuckDB() bool {
	_, err := exec.LookPath("duckdb")
	return err == nil
}

// The queries read events(day, id), which has each pair once. None joins an event to a range of days.
const (
	// An event keeps its id active until the next one, or for 30 days.
	rollingSQL = `WITH spans AS (SELECT day, least(day + 30, lead(day, 1, 999) OVER (PARTITION BY id ORDER BY day)) AS stop FROM events),
		sizes AS (SELECT day, stop, count(*) AS n FROM spans GROUP BY ALL)
		SELECT coalesce(sum(n), 0) FROM range(365) t(d) LEFT JOIN sizes ON day <= d AND d < stop GROUP BY d ORDER BY d`
	lifecycleSQL = `WITH gaps AS (SELECT day, day - lag(day) OVER (PARTITION BY id ORDER BY day) AS gap FROM events),
		days AS (SELECT day, count(*) AS active, count(*) FILTER (gap IS NULL) AS added, count(*) FILTER (gap = 1) AS kept FROM gaps GROUP BY day)
		SELECT added, kept, active - added - kept, lag(active, 1, 0) OVER (ORDER BY day) - kept FROM days ORDER BY day`
	cohortsSQL = `WITH weeks AS (SELECT DISTINCT id, day // 7 AS week FROM events),
		firsts AS (SELECT id, min(week) AS cohort FROM weeks GROUP BY id),
		cells AS (SELECT cohort, week, count(*) AS n FROM weeks JOIN firsts USING (id) GROUP BY ALL)
		SELECT coalesce(n, 0) FROM range(53) a(c) JOIN range(53) b(w) ON c <= w LEFT JOIN cells ON cohort = c AND week = w ORDER BY c, w`
	// From each start, the earliest next step is as good as any.
	funnelSQL = `WITH two AS MATERIALIZED (SELECT a.id, a.day AS start, b.day FROM step1 a ASOF JOIN step2 b ON a.id = b.id AND a.day <= b.day WHERE b.day - a.day < 7),
		three AS MATERIALIZED (SELECT a.id, start, b.day FROM two a ASOF JOIN step3 b ON a.id = b.id AND a.day <= b.day WHERE b.day - start < 7),
		four AS (SELECT a.id FROM three a ASOF JOIN step4 b ON a.id = b.id AND a.day <= b.day WHERE b.day - start < 7)
		SELECT (SELECT count(DISTINCT id) FROM step1), (SELECT count(DISTINCT id) FROM two),
			(SELECT count(DISTINCT id) FROM three), (SELECT count(DISTINCT id) FROM four)`

	// The steps are those of stepDay.
	loadSQL = `CREATE TABLE events AS FROM read_csv('/dev/stdin', header = false, auto_detect = false, columns = {day: SMALLINT, id: INTEGER});
		CREATE TABLE step1 AS FROM events WHERE day < 91;
		CREATE TABLE step2 AS SELECT day - 91 AS day, id FROM events WHERE day // 91 = 1;
		CREATE TABLE step3 AS SELECT day - 182 AS day, id FROM events WHERE day // 91 = 2;
		CREATE TABLE step4 AS SELECT day - 273 AS day, id FROM events WHERE day // 91 = 3`
)

// eventsOf visits the ids of a day, which are 5 % of all.
func eventsOf(n, users int, visit func(id int)) {
	r := rand.New(rand.NewPCG(uint64(n), 0))
	for id := r.IntN(20); id < users; id += 1 + r.IntN(39) {
		visit(id)
	}
}

// duckDBRows are far smaller than the others, since DuckDB holds a row for each event.
func duckDBRows(s scale) (rows []row) {
	users := s.of(million)
	for _, q := range questions() {
		m := perAsking()
		ours := m.take
		m.take = func(s *server, work *script) (sample, error) {
			if s.name == duckDB {
				return askDuckDB(s.result, users, q.sql)
			}
			return ours(s, work)
		}
		rows = append(rows, row{
			name: q.name + " against SQL on 18 M events: 365 days of 1 M ids at 5 %, all cores",
			work: q.asked(), measure: m, rival: duckDB, oneRound: true,
		})
	}
	rows[0].solo, rows[0].allCores, rows[0].setup = true, true, []load{{ops: yearDays, op: func(p *pen) {
		bitmap := make([]byte, users/8+1)
		eventsOf(p.index, users, func(id int) { bitmap[id/8] |= 0x80 >> (id % 8) })
		p.send("SET", day(p.index), bitmap)
	}}}
	return sharing(rows...)
}

// askDuckDB times a query by DuckDB's own clock, once the events are in its memory.
func askDuckDB(r *result, users int, query string) (sample, error) {
	var events []byte
	for n := range yearDays {
		prefix := strconv.Itoa(n) + ","
		eventsOf(n, users, func(id int) { events = append(strconv.AppendInt(append(events, prefix...), int64(id), 10), '\n') })
	}
	cmd := exec.CommandContext(context.Background(), "duckdb", "-csv", "-noheader", "-c", loadSQL, "-c", ".timer on", "-c", query)
	cmd.Stdin = bytes.NewReader(events)
	output, err := cmd.CombinedOutput()
	if err != nil {
		return sample{}, fmt.Errorf("%w: %s", err, output)
	}
	table, timer, _ := strings.Cut(string(output), "Run Time (s): real")
	var seconds float64
	if _, err := fmt.Sscan(timer, &seconds); err != nil {
		return sample{}, fmt.Errorf("no time in %q: %w", output, err)
	}
	var counts []int
	for field := range strings.FieldsSeq(strings.ReplaceAll(table, ",", " ")) {
		n, err := strconv.Atoi(field)
		if err != nil {
			return sample{}, err
		}
		counts = append(counts, n)
	}
	r.noteRound(new(script), recording{digest: digestGist(counts)})
	return sample{figure: seconds}, nil
}
