package tools

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

// rows drops a table's padding.
func rows(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return lines
}

func (d desk) page(args ...string) string {
	d.t.Helper()
	path := filepath.Join(d.t.TempDir(), "report.html")
	d.succeeds(append([]string{"report", "--html", path}, args...)...)
	page, err := os.ReadFile(path)
	require.NoError(d.t, err)
	return string(page)
}

// A reported is the JSON of a report, or of one of its segments. Periods and cohorts are left as they come.
type reported struct {
	From, To, Segment            string
	Estimated                    bool
	Missing                      []map[string]string
	Notes                        []string
	Users                        int
	AverageDAU                   *float64 `json:"average_dau"`
	Stickiness                   *float64
	Days, Weeks, Months, Cohorts []map[string]any
	Retention                    []struct{ Returned, Of int }
	Frequency                    []int
	Funnel                       []struct {
		Users   int
		Missing int `json:"missing_days"`
	}
	Segments []reported
}

func (d desk) report(args ...string) (r reported) {
	d.t.Helper()
	require.NoError(d.t, json.Unmarshal([]byte(d.succeeds(append([]string{"report", "--format", "json"}, args...)...)), &r))
	return r
}

// field lists a field of each row, with a dash for null.
func field(rows []map[string]any, name string) string {
	var values []string
	for _, row := range rows {
		values = append(values, strings.ReplaceAll(fmt.Sprint(row[name]), "<nil>", "-"))
	}
	return strings.Join(values, " ")
}

// activity writes a bitmap for each day from 1 June 2026, a Monday. A day without ids gets no key.
func (d desk) activity(prefix string, days ...string) {
	d.t.Helper()
	for at, ids := range days {
		if ids != "" {
			key := prefix + time.Date(2026, time.June, 1+at, 0, 0, 0, 0, time.UTC).Format(":20060102")
			d.must(append([]string{"BM.ADD", key}, strings.Fields(ids)...)...)
		}
	}
}

const logins = "login:%Y%m%d"

func TestTheReportAgreesWithPlainSets(t *testing.T) {
	d, random := newDesk(t), seeded.Rand(t)
	first := time.Date(2020, time.December, 26, 0, 0, 0, 0, time.UTC)
	days := make([]map[int]bool, 10)
	for at := range days {
		days[at] = map[int]bool{}
		for range 40 * (1 + at%7) {
			id := random.IntN(600) * 1000
			days[at][id] = true
			d.must("SETBIT", "app1:%"+first.AddDate(0, 0, at).Format("20060102"), strconv.Itoa(id), "1")
		}
	}
	visits := func(days []map[int]bool) map[int]int {
		counts := map[int]int{}
		for _, day := range days {
			for id := range day {
				counts[id]++
			}
		}
		return counts
	}
	args := []string{"--keys", "app1:%%%Y%m%d", "--from", "2020-12-26", "--to", "2021-01-04", "--follow", "3"}
	got := rows(d.succeeds(append([]string{"report"}, args...)...))

	for name, span := range map[string][]map[int]bool{
		"2020-W52": days[:2], "2020-W53": days[2:9], "2021-W01": days[9:], "2020-12": days[:6], "2021-01": days[6:],
	} {
		assert.Contains(t, got, fmt.Sprint(name, " ", len(span), len(visits(span))))
	}
	for at, cohort := range days {
		date, bound := first.AddDate(0, 0, at), map[bool]string{true: "≥"}[at < 6]
		assert.Contains(t, got, fmt.Sprintf("%s %d %s%d ≥%d –",
			date.Format("2006-01-02 Mon"), len(cohort), bound, len(visits(days[max(at-6, 0):at+1])), len(visits(days[:at+1]))))
		want := []string{date.Format(time.DateOnly), strconv.Itoa(len(cohort))}
		for later := at + 1; later <= min(at+3, 9); later++ {
			both := len(cohort) + len(days[later]) - len(visits([]map[int]bool{cohort, days[later]}))
			want = append(want, fmt.Sprintf("%.1f", 100*(float64(both)/float64(len(cohort)))))
		}
		assert.Contains(t, got, strings.Join(want, " "))
	}
	page, frequency := d.page(args...), make([]int, len(days))
	for _, count := range visits(days) {
		frequency[count-1]++
	}
	for at, users := range frequency {
		assert.Regexp(t, fmt.Sprintf(`"Active on %d days?\nUsers: %d"`, at+1, users), page)
	}
}

func TestAMissingDayIsShownAndLeftOutOfAverages(t *testing.T) {
	d := newDesk(t)
	d.activity("login", "1 2", "2 3 4 5", "", "1 2 6", "2 6 7")
	d.must("SETBIT", "login:20260606", "1", "0") // a key without users is a day without users
	args := []string{"--keys", logins, "--to", "2026-06-08", "--cohorts", "first-seen"}
	r := d.report(args...)
	assert.Equal(t, "2 4 - 3 3 0 - -", field(r.Days, "active"))
	assert.Equal(t, new(2.4), r.AverageDAU)
	assert.Nil(t, r.Stickiness)
	assert.Equal(t, []map[string]string{{"from": "2026-06-03", "to": "2026-06-03"}, {"from": "2026-06-07", "to": "2026-06-08"}}, r.Missing)
	assert.Equal(t, "2 3 - - 1 0 - -", field(r.Days, "new"))
	assert.Equal(t, "0 1 - - 1 3 - -", field(r.Days, "dormant"))
	assert.Equal(t, "7 -; 5 0; false false", field(r.Weeks, "active")+"; "+field(r.Weeks, "days")+"; "+field(r.Weeks, "complete"))
	assert.Equal(t, "[1 - 2 1 0] [- 0 0 0] [] [1 0] [0] [] [] []", field(r.Cohorts, "returned"))
	assert.Equal(t, "false true false false true true false false", field(r.Cohorts, "complete"))
	assert.Equal(t, "[{0 1} {0 3} {0 3} {0 3} {0 0}]", fmt.Sprint(r.Retention))

	text := d.succeeds(append([]string{"report"}, args...)...)
	assert.Contains(t, text, "No data for 3 days (Jun 3, 2026; Jun 7 – Jun 8, 2026)")
	assert.Subset(t, rows(text), []string{"2026-06-03 Wed missing – – –", "2026-W23 5 ≥7", "2026-W24 0 missing"})
	assert.Contains(t, d.page(args...), "Wed, Jun 3, 2026\nNo data")
}

func TestATotalThatLacksADayIsALowerBound(t *testing.T) {
	d := newDesk(t)
	d.activity("login", "1 2", "2 3", "3 4")
	d.activity("login:ios", "1 2", "", "")
	d.activity("buy", "", "2", "")
	d.must("BM.ADD", "plan:team", "1")
	text := func(args ...string) string {
		return d.succeeds(append([]string{"report", "--keys", logins}, args...)...)
	}
	assert.Contains(t, text(), ": 4 users")
	assert.Contains(t, text("--to", "2026-06-04"), ": ≥4 users")
	assert.Contains(t, text("--split", "login:*:%Y%m%d"), `"login:ios:%Y%m%d": ≥2 users`)
	assert.Contains(t, d.page("--keys", logins, "--split", "login:*:%Y%m%d"), "ios</th><td>≥2</td>")
	assert.Contains(t, text("--funnel", logins+",buy:%Y%m%d"), "the rates may be too low")
	assert.Contains(t, text("--split", "plan:*"), "Average DAU 0.33,")
}

// Whatever a report states as exact must be what it would have said with no day missing.
func TestMissingDaysChangeNoNumberThatIsStated(t *testing.T) {
	d, random := newDesk(t), seeded.Rand(t)
	days := make([]string, 180)
	for at := range days {
		for range 30 {
			days[at] += fmt.Sprint(" ", random.IntN(100+3*at))
		}
	}
	d.activity("login", days...)
	for range 3 {
		days[70+random.IntN(60)] = ""
	}
	d.activity("gappy", days...)
	for _, by := range []string{"day", "week", "month"} {
		args := []string{"--from", "2026-06-10", "--to", "2026-11-11", "--by", by, "--follow", "3", "--keys"}
		whole, gappy := d.report(append(args, logins)...), d.report(append(args, "gappy:%Y%m%d")...)
		stated, withheld := 0, 0
		same := func(want, got any, where ...any) {
			if got != nil {
				stated++
				assert.Equal(t, want, got, "%s %v", by, where)
			} else if want != nil {
				withheld++
			}
		}
		wanted := slices.Concat(whole.Days, whole.Weeks, whole.Months, whole.Cohorts)
		for at, got := range slices.Concat(gappy.Days, gappy.Weeks, gappy.Months, gappy.Cohorts) {
			names := []string{"wau", "mau", "retained", "dormant"}
			if got["complete"] == true {
				names = append(names, "active", "average_dau", "users")
				returned, _ := got["returned"].([]any)
				for later, users := range returned {
					same(wanted[at]["returned"].([]any)[later], users, got["period"], later)
				}
			}
			if got["from"] == got["to"] {
				names = append(names, "stickiness")
			}
			for _, name := range names {
				same(wanted[at][name], got[name], got["period"], name)
			}
		}
		assert.Greater(t, stated, 500)
		assert.Greater(t, withheld, 30)
	}
}

func TestADayThatIsNotOverIsLeftOutOfAverages(t *testing.T) {
	d, now := newDesk(t), time.Now()
	d.must("BM.ADD", now.AddDate(0, 0, -5).Format("login:20060102"), "1", "2", "3")
	d.must("BM.ADD", now.AddDate(0, 0, 1).Format("login:20060102"), "1")
	d.must("BM.ADD", now.AddDate(0, 6, 0).Format("login:20060102"), "9") // from a wrong clock
	r := d.report("--keys", logins)
	assert.Equal(t, "3 - - - - - 1", field(r.Days, "active"))
	assert.Equal(t, new(3.0), r.AverageDAU)
	assert.Contains(t, strings.Join(r.Notes, " "), "is not over yet")
}

func TestTheDaysAroundTheRangeAreUsed(t *testing.T) {
	d := newDesk(t)
	days := slices.Repeat([]string{"1"}, 60)
	days[0], days[10], days[35], days[49] = "1 2", "1 3", "1 2 4", "1 4"
	d.activity("login", days...)
	d.activity("buy", slices.Concat(slices.Repeat([]string{"9"}, 36), []string{"2", "", "4"})...)
	r := d.report("--keys", logins, "--from", "2026-07-06", "--to", "2026-07-06", "--cohorts", "first-seen", "--funnel", logins+",buy:%Y%m%d", "--window", "3")
	assert.Equal(t, "1 1 1", field(r.Days, "new")+" "+field(r.Days, "retained")+" "+field(r.Days, "resurrected"))
	assert.Equal(t, new(3.0/4), r.Stickiness)
	assert.Equal(t, "[0 0 0 0 0 0 0 0 0 0 0 0 0 1]", field(r.Cohorts, "returned"))
	assert.Equal(t, "[{3 0} {1 1}]", fmt.Sprint(r.Funnel))
}

func TestAFormatWithoutAYearIsNotFollowedIntoTheNext(t *testing.T) {
	d := newDesk(t)
	for _, key := range []string{"d:0101", "d:1230", "d:1231"} {
		d.must("BM.ADD", key, "1")
	}
	assert.Equal(t, "[1]", field(d.report("--keys", "d:%m%d", "--from", "2025-12-30", "--to", "2025-12-30").Cohorts, "returned"))
	assert.Equal(t, "[1] []", field(d.report("--keys", "d:%m%d", "--from", "2025-12-31", "--to", "2026-01-01").Cohorts, "returned"))
	d.fails("needs a whole date", "report", "--keys", "d:%m%d")
}

func TestHyperLogLogsGiveEstimatesAndNoRetention(t *testing.T) {
	d := newDesk(t)
	d.script(`
		PFADD uv:20260601 a b c
		PFADD uv:20260602 c d
		PFADD uv:20260604 a
		PFADD uv:ios:20260601 a b
		PFADD uv:web:20260602 d`)
	d.activity("login", "1")
	before := d.Contents()
	r := d.report("--keys", "uv:%Y%m%d", "--split", "uv:*:%Y%m%d")
	assert.True(t, r.Estimated)
	assert.Equal(t, 4, r.Users)
	assert.Equal(t, "3 2 - 1", field(r.Days, "active"))
	assert.Equal(t, "2 0 - -", field(r.Segments[0].Days, "active"))
	assert.Empty(t, r.Cohorts)
	assert.Empty(t, r.Frequency)
	for _, output := range []string{d.succeeds("report", "--keys", "uv:%Y%m%d"), d.page("--keys", "uv:%Y%m%d")} {
		assert.Contains(t, output, "HyperLogLogs have no retention")
		assert.NotContains(t, output, "Retention")
	}
	assert.Equal(t, before, d.Contents())

	for _, args := range [][]string{
		{"--filter", "uv:20260601"}, {"--cohorts", "uv:%Y%m%d"}, {"--funnel", logins + ",uv:%Y%m%d"}, {"--split", "uv:2*"}, {"--split", "uv:*:%Y%m%d"},
		{"--keys", "uv:%Y%m%d", "--filter", "login:20260601"}, {"--keys", "uv:%Y%m%d", "--split", "uv:2*"},
	} {
		d.fails("HyperLogLog", append([]string{"report", "--keys", logins}, args...)...)
	}
	d.activity("uv", "", "", "1")
	d.fails("cannot be counted together", "report", "--keys", "uv:%Y%m%d")
}

func TestThePageIsSelfContainedAndNamesStayText(t *testing.T) {
	d := newDesk(t)
	const name = `</title></code><script src="x">&`
	d.must("SETBIT", name+"001", "5", "1")
	for _, to := range []string{"2028-01-01", "2028-12-31"} {
		page := d.page("--keys", name+"%j", "--title", name, "--from", "2028-01-01", "--to", to,
			"--cohorts", name+"%j", "--filter", name+"001", "--split", "*", "--funnel", name+"%j,"+name+"%j")
		assert.Contains(t, page, "<h1>&lt;/title&gt;&lt;/code&gt;&lt;script src=&#34;x&#34;&gt;&amp;</h1>")
		assert.Empty(t, regexp.MustCompile(`<script|<link|<img|src="|href|url\(|@import|NaN|Inf|ZgotmplZ|%!`).FindAllString(page, -1))
	}
}

func TestCSVHasARowForEachPeriodAndNoFormulas(t *testing.T) {
	d := newDesk(t)
	d.activity("login", "1 2", "2 3", "", "1")
	d.activity("buy", "2", "3", "9", "9")
	d.must("BM.ADD", `=SUM(1,"2"):group`, "2")
	assert.Equal(t, `segment,period,from,to,days,complete,active,average_dau,wau,mau,stickiness,new,retained,resurrected,dormant,cohort,cohort_complete,returned_1,returned_2,funnel_1,funnel_2
,2026-06-02,2026-06-02,2026-06-02,1,true,2,2.0,,,,1,1,0,1,2,true,,0,,
,2026-06-03,2026-06-03,2026-06-03,0,false,,,,,,,,,,,false,,,,
,funnel,2026-06-02,2026-06-03,,false,,,,,,,,,,,,,,2,1
"'=SUM(1,""2""):group",2026-06-02,2026-06-02,2026-06-02,1,true,1,1.0,,,,0,1,0,0,1,true,,0,,
"'=SUM(1,""2""):group",2026-06-03,2026-06-03,2026-06-03,0,false,,,,,,,,,,,false,,,,
"'=SUM(1,""2""):group",funnel,2026-06-02,2026-06-03,,false,,,,,,,,,,,,,,1,0
`, d.succeeds("report", "--keys", logins, "--from", "2026-06-02", "--to", "2026-06-03", "--split", "*:group", "--funnel", logins+",buy:%Y%m%d", "--format", "csv"))
}

func TestAReportThatCannotBeRightIsRefused(t *testing.T) {
	d := newDesk(t)
	d.script(`
		HSET hash:02 field value
		BM.ADD login:02 1
		BM.ADD old:20250101 1`)
	for at := range 257 {
		d.must("SET", fmt.Sprint("many:", at), "x")
	}
	for complaint, args := range map[string][]string{
		"--from must be a date":                {"--from", "2026-02-30"},
		"--to is before --from":                {"--to", "2025-12-31"},
		"at most 3660 days":                    {"--to", "2037-01-02"},
		"two days the same key":                {"--keys", "login:%Y%m"},
		"must be followed by":                  {"--cohorts", "login:%d%"},
		"--follow must be":                     {"--follow", "0"},
		"--window must be":                     {"--window", "0"},
		"--by must be":                         {"--by", "year"},
		"--format must be":                     {"--format", "xml"},
		`such as "logn:20260101"`:              {"--keys", "logn:%Y%m%d"},
		"go from 2025-01-01 to 2025-01-01":     {"--keys", "old:%Y%m%d"},
		`no day has a key in the format "s:%d`: {"--cohorts", "s:%d"},
		`no day has a key in the format "f:%d`: {"--funnel", "login:%d,f:%d"},
		"at least two steps":                   {"--funnel", "login:%d"},
		`the filter "paid" is not a key`:       {"--filter", "paid"},
		`no key matches "plan:*"`:              {"--split", "plan:*"},
		"more than 256 segments":               {"--split", "many:*"},
		"exactly one *":                        {"--split", "*:*:%d"},
		`"hash:02" is neither`:                 {"--keys", "hash:%d"},
	} {
		d.fails(complaint, append([]string{"report", "--keys", "login:%d", "--from", "2026-01-01", "--to", "2026-01-03"}, args...)...)
	}
}

// demo fills the server, and returns the arguments of each command that the demo suggests.
func (d desk) demo() map[string][]string {
	d.t.Helper()
	commands := map[string][]string{}
	for _, command := range regexp.MustCompile(`(?m)^  bitloom (\w+)((?:.*\\\n)*.*)`).FindAllStringSubmatch(d.succeeds("demo"), -1) {
		for _, word := range regexp.MustCompile(`'[^']*'|[^\s\\]+`).FindAllString(command[2], -1) {
			commands[command[1]] = append(commands[command[1]], strings.Trim(word, "'"))
		}
	}
	return commands
}

func TestTheDemoKeepsToItsPrefixAndPrintsCommandsThatWork(t *testing.T) {
	if testing.Short() {
		t.Skip("the simulation is slow under the race detector, and has one goroutine")
	}
	d := newDesk(t)
	commands := d.demo()
	assert.Len(t, d.must("KEYS", "bitloom-demo:*").Elems, len(d.keys()))
	assert.True(t, d.report(commands["report"]...).Estimated)

	status, page := fetch(t, d.dashboard(commands["dashboard"]...)+"?range=all&split=bitloom-demo:plan:*", nil)
	assert.Equal(t, http.StatusOK, status)
	for _, part := range []string{"A synthetic shop", "No data for 3 days", `id="split"`, `id="lifecycle"`, `id="cohorts"`, `id="funnel"`, `id="stickiness"`} {
		assert.Contains(t, page, part)
	}
	signups, err := d.must("BITCOUNT", "bitloom-demo:signup:20260630").Int()
	require.NoError(t, err)
	assert.Contains(t, rows(d.succeeds("report", "--keys", "bitloom-demo:login:%Y%m%d", "--cohorts", "bitloom-demo:signup:%Y%m%d",
		"--from", "2026-06-01", "--to", "2026-06-30")), fmt.Sprint("2026-06-30 ", signups))

	before := d.Contents()
	d.succeeds("demo")
	assert.Equal(t, before, d.Contents())
}
