//go:build clients

package tools

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/test/harness"
)

const eventDays = 60

// writeEvents gives the server a bitmap for each name and day, and returns the same events as CSV.
// Most users have neighbouring ids, and the others are far apart.
func writeEvents(r *rand.Rand, d desk) string {
	var csv strings.Builder
	keys := map[string][]string{}
	emit := func(name string, day, id int) {
		fmt.Fprintf(&csv, "%s,%d,%d\n", name, day, id)
		key := fmt.Sprint(name, ":", day)
		keys[key] = append(keys[key], strconv.Itoa(id))
	}
	for id := range 12_000 {
		if id%10 == 0 {
			id = int(r.Uint32())
		}
		joined, keenness := r.IntN(eventDays), r.Float64()*r.Float64()
		emit("signup", joined, id)
		emit("country", r.IntN(3), id)
		emit("paying", r.IntN(2), id)
		for day := joined; day < eventDays; day++ {
			for i, name := range []string{"login", "search", "cart", "buy"} {
				if r.Float64() < keenness/float64(1+3*i) {
					emit(name, day, id)
				}
			}
		}
	}
	for key, ids := range keys {
		d.must(append([]string{"BM.ADD", key}, ids...)...)
	}
	return csv.String()
}

// countedKeys returns numkeys, and every day's key of each name.
func countedKeys(names ...string) string {
	keys := []string{strconv.Itoa(len(names) * eventDays)}
	for _, name := range names {
		for day := range eventDays {
			keys = append(keys, fmt.Sprint(name, ":", day))
		}
	}
	return strings.Join(keys, " ")
}

func numbersOf(r harness.Reply) (numbers []string) {
	if r.Kind() == ':' {
		return []string{r.Text}
	}
	for _, element := range r.Elems {
		numbers = append(numbers, numbersOf(element)...)
	}
	return numbers
}

// The queries are the definitions, over these tables: calendar(day, p), periods(p), groups(g), and
// events(g, name, day, p, id), in which g is the answer that an event counts towards.
const (
	seriesSQL = `SELECT count(DISTINCT id) FROM groups CROSS JOIN periods
		LEFT JOIN (FROM events WHERE name = 'login') e ON e.g = groups.g AND e.p BETWEEN periods.p - %d + 1 AND periods.p
		GROUP BY groups.g, periods.p ORDER BY groups.g, periods.p`
	lifecycleSQL = `WITH active AS (SELECT DISTINCT g, p, id FROM events WHERE name = 'login'),
		states AS (SELECT g, p, id, a.id IS NOT NULL AS now, b.id IS NOT NULL AS before
			FROM active a FULL JOIN (SELECT g, p + 1 AS p, id FROM active) b USING (g, p, id)),
		firsts AS (SELECT g, id, min(p) AS first FROM active GROUP BY ALL)
		SELECT count(*) FILTER (p = first), count(*) FILTER (now AND before), count(*) FILTER (now AND NOT before AND p > first), count(*) FILTER (NOT now)
		FROM groups CROSS JOIN periods LEFT JOIN (FROM states JOIN firsts USING (g, id)) USING (g, p) GROUP BY g, p ORDER BY g, p`
	newcomersSQL = `SELECT g, id, min(p) AS c FROM events WHERE name = 'login' GROUP BY ALL`
	signupsSQL   = `SELECT DISTINCT g, id, p AS c FROM events WHERE name = 'signup'`
	cohortsSQL   = `WITH cohorts AS (%s), active AS (SELECT DISTINCT g, id, p AS seen FROM events WHERE name = 'login'),
		cells AS (SELECT g, c, c AS p, id FROM cohorts UNION
			SELECT g, c, p, id FROM cohorts JOIN active USING (g, id) JOIN periods ON seen %s p WHERE p > c)
		SELECT count(id) FROM groups CROSS JOIN (SELECT a.p AS c, b.p FROM periods a JOIN periods b ON b.p - a.p BETWEEN 0 AND %d)
		LEFT JOIN cells USING (g, c, p) GROUP BY g, c, p ORDER BY g, c, p`
	funnelSQL = `SELECT count(DISTINCT a.id), count(DISTINCT b.id), count(DISTINCT c.id), count(DISTINCT d.id)
		FROM (FROM events WHERE name = 'login') a
		LEFT JOIN (FROM events WHERE name = 'search') b ON b.g = a.g AND b.id = a.id AND b.day >= a.day AND b.day - a.day < %[1]d
		LEFT JOIN (FROM events WHERE name = 'cart') c ON c.g = b.g AND c.id = b.id AND c.day >= b.day AND c.day - a.day < %[1]d
		LEFT JOIN (FROM events WHERE name = 'buy') d ON d.g = c.g AND d.id = c.id AND d.day >= c.day AND d.day - a.day < %[1]d
		GROUP BY a.g ORDER BY a.g`
	tablesSQL = `CREATE TABLE raw AS FROM read_csv('events.csv', header = false, columns = {name: VARCHAR, day: INTEGER, id: BIGINT});
		CREATE TABLE calendar AS SELECT day, %s AS p FROM range(%d) t(day);
		CREATE TABLE periods AS SELECT DISTINCT p FROM calendar;
		CREATE TABLE events AS FROM raw JOIN calendar USING (day) JOIN (%s) USING (id);
		CREATE TABLE groups AS SELECT DISTINCT g FROM events`
)

func TestDuckDBGivesTheSameAnswersOverTimeFromTheRawEvents(t *testing.T) {
	r, d, dir := seeded.Rand(t), newDesk(t), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "events.csv"), []byte(writeEvents(r, d)), 0o600))
	loginKeys := countedKeys("login")
	for _, view := range []struct{ by, period, masks, members string }{
		{"", "day", "", "SELECT DISTINCT 0 AS g, id FROM raw"},
		{"BY 7", "day // 7", "FILTER paying:1", "SELECT DISTINCT 0 AS g, id FROM raw WHERE name = 'paying' AND day = 1"},
		{
			"BY 3,20,9", "CASE WHEN day < 3 THEN 0 WHEN day < 23 THEN 1 ELSE 2 + (day - 23) // 9 END",
			"SPLIT 3 country:0 country:1 country:2 FILTER paying:0",
			"SELECT DISTINCT day AS g, id FROM raw WHERE name = 'country' AND id IN (SELECT id FROM raw WHERE name = 'paying' AND day = 0)",
		},
	} {
		window, follow := 2+r.IntN(8), 1+r.IntN(5)
		questions := [][2]string{
			{fmt.Sprint("BM.SERIES ", loginKeys, " WINDOW ", window, " ", view.by), fmt.Sprintf(seriesSQL, window)},
			{"BM.SERIES " + loginKeys + " WINDOW ALL " + view.by, fmt.Sprintf(seriesSQL, eventDays)},
			{"BM.LIFECYCLE " + loginKeys + " " + view.by, lifecycleSQL},
			{"BM.COHORTS " + loginKeys + " " + view.by, fmt.Sprintf(cohortsSQL, newcomersSQL, "=", eventDays)},
			{
				fmt.Sprint("BM.COHORTS ", loginKeys, " FROM ", countedKeys("signup"), " ORLATER FOLLOW ", follow, " ", view.by),
				fmt.Sprintf(cohortsSQL, signupsSQL, ">=", follow),
			},
			{fmt.Sprint("BM.FUNNEL 4 ", countedKeys("login", "search", "cart", "buy"), " WINDOW ", window), fmt.Sprintf(funnelSQL, window)},
		}
		script := []string{fmt.Sprintf(tablesSQL, view.period, eventDays, view.members)}
		for _, question := range questions {
			script = append(script, question[1], "SELECT 'end'")
		}
		cmd := exec.CommandContext(t.Context(), "duckdb", "-list", "-separator", " ", "-noheader", "-c", strings.Join(script, ";"))
		cmd.Dir = dir
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", output)
		answers := strings.Split(string(output), "end\n")
		require.Len(t, answers, len(questions)+1)
		for i, question := range questions {
			got := numbersOf(d.must(strings.Fields(question[0] + " " + view.masks)...))
			assert.Equal(t, strings.Fields(answers[i]), got, "%s %s: %s", view.by, view.masks, question[1])
		}
	}
}
