//go:build clients

package tools

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

// yearOfEvents writes 2025 as a warehouse would export it, except for 10 and 11 September.
func yearOfEvents(t *testing.T) (path string) {
	t.Helper()
	random, start := seeded.Rand(t), time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC)
	var events strings.Builder
	events.WriteString("user_id,ts,event,platform,plan\n")
	for day := range 365 {
		if day == 252 || day == 253 {
			continue
		}
		for at := range 200 {
			user := 6*day + random.IntN(1+random.IntN(700))
			fmt.Fprintf(&events, "%08x-0000-4000-8000-%012x,%s,%s,%s,%s\n", user, user*7919,
				start.AddDate(0, 0, day).Add(time.Duration(random.Int64N(int64(24*time.Hour)))).Format(time.RFC3339),
				[]string{"view", "view", "cart", "buy"}[at%4], []string{"ios", "web"}[random.IntN(2)], []string{"free", "free", "pro"}[user%3])
		}
	}
	path = filepath.Join(t.TempDir(), "events.csv")
	require.NoError(t, os.WriteFile(path, []byte(events.String()), 0o644))
	return path
}

// reportSQL states the manual's rules for a report from 12 February to 19 November, with --follow 5. It reads the
// tables "visits", of the users who are counted, and "known", of the days that have data.
const reportSQL = `
CREATE MACRO first_day() AS DATE '2025-02-12';
CREATE MACRO last_day() AS DATE '2025-11-19';
CREATE MACRO start_of(d) AS date_trunc('UNIT', d)::DATE;
CREATE MACRO later(p, n) AS (p + n * INTERVAL 1 UNIT)::DATE;
CREATE TABLE calendar AS SELECT range::DATE AS day, range::DATE IN (FROM known) AS has FROM range(DATE '2024-12-01', DATE '2026-07-01', INTERVAL 1 DAY);
CREATE TABLE whole AS SELECT start_of(day) AS p FROM calendar GROUP BY p HAVING bool_and(has);
CREATE TABLE actives AS SELECT DISTINCT user_id, day FROM visits;
CREATE TABLE members AS SELECT DISTINCT user_id, start_of(day) AS p FROM actives;
CREATE TABLE firsts AS SELECT user_id, min(p) AS p FROM members GROUP BY user_id;
CREATE MACRO users(a, b) AS (SELECT count(DISTINCT v.user_id) FROM actives v WHERE v.day BETWEEN a AND b);
CREATE MACRO exactly(a, b) AS CASE WHEN (SELECT bool_and(k.has) FROM calendar k WHERE k.day BETWEEN a AND b) THEN users(a, b) END;
CREATE TABLE days AS SELECT c.day, exactly(c.day, c.day) AS active, exactly(c.day - 6, c.day) AS wau, exactly(c.day - 29, c.day) AS mau
  FROM calendar c WHERE c.day BETWEEN first_day() AND last_day();
CREATE TABLE periods AS SELECT start_of(day) AS p, min(day) AS a, max(day) AS b, count(active) AS days FROM days GROUP BY p;
CREATE TABLE moves AS
  SELECT coalesce(now.p, later(was.p, 1)) AS p, CASE WHEN now.p IS NULL THEN 'dormant' WHEN was.p IS NOT NULL THEN 'retained'
    WHEN (now.user_id, now.p) IN (SELECT (user_id, p) FROM firsts) THEN 'new' ELSE 'resurrected' END AS kind
  FROM members now FULL JOIN members was ON now.user_id = was.user_id AND now.p = later(was.p, 1);
CREATE MACRO lifecycle(q, length, k) AS CASE WHEN later(q, 1) - q = length AND later(q, -1) IN (FROM whole)
  THEN (SELECT count(*) FROM moves m WHERE m.p = q AND m.kind = k) END;
CREATE TABLE comebacks AS SELECT c.p, m.p AS back, count(*) AS n FROM COHORTS c JOIN members m USING (user_id) GROUP BY ALL;
CREATE TABLE funnel AS SELECT v.user_id, c.day AS cart, b.day AS buy FROM visits v
  LEFT JOIN visits c ON c.user_id = v.user_id AND c.event = 'cart' AND c.day BETWEEN v.day AND v.day + 2
  LEFT JOIN visits b ON b.user_id = v.user_id AND b.event = 'buy' AND b.day BETWEEN c.day AND v.day + 2
  WHERE v.event = 'view' AND v.day BETWEEN first_day() AND last_day();
SELECT to_json({
  users: users(first_day(), last_day()),
  average_dau: (SELECT avg(active) FROM days),
  stickiness: (SELECT avg(active / mau) FROM days),
  days: (SELECT list({active: active, wau: wau, mau: mau} ORDER BY day) FROM days),
  weeks: (SELECT list({"from": a, "to": b, days: days, active: CASE WHEN days > 0 THEN users(a, b) END,
    "new": lifecycle(x.p, days, 'new'), retained: lifecycle(x.p, days, 'retained'),
    resurrected: lifecycle(x.p, days, 'resurrected'), dormant: lifecycle(x.p, days, 'dormant')} ORDER BY p) FROM periods x),
  cohorts: (SELECT list({"from": p, users: size, returned: CASE WHEN size IS NULL THEN [] ELSE returned END} ORDER BY p) FROM (
    SELECT x.p, CASE WHEN x.days > 0 THEN (SELECT count(*) FROM COHORTS c WHERE c.p = x.p) END AS size,
      list(CASE WHEN later(x.p, i) IN (FROM whole) THEN coalesce(n, 0) END ORDER BY i) AS returned
    FROM periods x CROSS JOIN range(1, 6) t(i) LEFT JOIN comebacks r ON r.p = x.p AND r.back = later(x.p, i)
    WHERE later(x.p, i) <= (SELECT max(day) FROM known) GROUP BY x.p, x.days)),
  frequency: (SELECT list(coalesce(users, 0) ORDER BY i) FROM range(1, 280) t(i) LEFT JOIN (
    SELECT n, count(*) AS users FROM (SELECT count(*) AS n FROM actives WHERE day BETWEEN first_day() AND last_day() GROUP BY user_id) GROUP BY n) ON n = i),
  funnel: (SELECT [{users: count(DISTINCT user_id), missing_days: 2}, {users: count(DISTINCT user_id) FILTER (cart IS NOT NULL), missing_days: 2},
    {users: count(DISTINCT user_id) FILTER (buy IS NOT NULL), missing_days: 2}] FROM funnel)
});`

// askDuckDB returns the report of the events that meet a condition. Its Weeks are the periods of the unit.
func askDuckDB(t *testing.T, path, condition, unit, cohorts string) (r reported) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "duckdb", "-list", "-noheader", "-bail")
	cmd.Stdin, cmd.Stderr = strings.NewReader(fmt.Sprintf(`
		CREATE TABLE events AS SELECT *, ts[:10]::DATE AS day FROM read_csv('%s', all_varchar = true);
		CREATE TABLE known AS SELECT DISTINCT day FROM events;
		CREATE TABLE visits AS SELECT DISTINCT user_id, day, event FROM events WHERE %s;`, path, condition)+
		strings.NewReplacer("UNIT", unit, "COHORTS", cohorts).Replace(reportSQL)), os.Stderr
	output, err := cmd.Output()
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(output, &r))
	return r
}

func TestTheReportOfAnImportedYearAgreesWithDuckDB(t *testing.T) {
	d, path := newDesk(t), yearOfEvents(t)
	d.succeeds("import", path, "--id", "user_id", "--time", "ts", "--dict", "users",
		"--key", logins, "--key", "%{event}:%Y%m%d", "--key", "plan:%{plan}", "--key", "login:%{platform}:%Y%m%d")

	for _, c := range []struct{ by, options, segment, condition string }{
		{"day", "--cohorts first-seen", "", "true"},
		{"week", "--filter plan:pro", "", "plan = 'pro'"},
		{"month", "--cohorts first-seen --split plan:*", "plan:free", "plan = 'free'"},
		{"week", "--cohorts first-seen --filter plan:free --split login:%{platform}:%Y%m%d", "login:web:%Y%m%d", "plan = 'free' AND platform = 'web'"},
	} {
		t.Run(c.by+" "+c.options, func(t *testing.T) {
			got := d.report(strings.Fields("--from 2025-02-12 --to 2025-11-19 --follow 5 --funnel view:%Y%m%d,cart:%Y%m%d,buy:%Y%m%d --window 3 " +
				"--keys " + logins + " --by " + c.by + " " + c.options)...)
			for _, segment := range got.Segments {
				if segment.Segment == c.segment {
					got = segment
				}
			}
			require.Equal(t, c.segment, got.Segment)
			want := askDuckDB(t, path, c.condition, c.by, map[bool]string{true: "firsts", false: "members"}[strings.Contains(c.options, "first-seen")])

			assert.Equal(t, want.Users, got.Users)
			assert.InEpsilon(t, *want.AverageDAU, *got.AverageDAU, 1e-9)
			assert.InEpsilon(t, *want.Stickiness, *got.Stickiness, 1e-9)
			periods := map[string][]map[string]any{"day": got.Days, "week": got.Weeks, "month": got.Months}[c.by]
			for _, table := range [][2][]map[string]any{{want.Days, got.Days}, {want.Weeks, periods}, {want.Cohorts, got.Cohorts}} {
				for name := range table[0][0] {
					assert.Equal(t, field(table[0], name), field(table[1], name), name)
				}
			}
			if c.segment == "" {
				assert.Equal(t, want.Frequency, got.Frequency)
			}
			if !strings.Contains(c.segment, "%") {
				assert.Equal(t, want.Funnel, got.Funnel)
			}
		})
	}
}
