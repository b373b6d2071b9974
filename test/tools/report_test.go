package tools

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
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

func TestTheReportAgreesWithPlainSets(t *testing.T) {
	d, random := newDesk(t), seeded.Rand(t)
	first := time.Date(2026, time.December, 26, 0, 0, 0, 0, time.UTC)
	days := make([]map[int]bool, 10)
	for at := range days {
		days[at] = map[int]bool{}
		for range 40 * (at % 7) { // two days have no key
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
	args := []string{"--keys", "app1:%%%Y%m%d", "--from", "2026-12-26", "--to", "2027-01-04", "--follow", "3"}
	got := rows(d.succeeds(append([]string{"report"}, args...)...))

	for name, span := range map[string][]map[int]bool{
		"2026-W52": days[:2], "2026-W53": days[2:9], "2027-W01": days[9:], "2026-12": days[:6], "2027-01": days[6:],
	} {
		assert.Contains(t, got, fmt.Sprint(name, " ", len(span), len(visits(span))))
	}
	for at, cohort := range days {
		date := first.AddDate(0, 0, at)
		assert.Contains(t, got, fmt.Sprint(date.Format("2006-01-02 Mon "), len(cohort)))
		want := []string{date.Format(time.DateOnly), strconv.Itoa(len(cohort))}
		for later := at + 1; later <= min(at+3, 9) && len(cohort) > 0; later++ {
			both := len(cohort) + len(days[later]) - len(visits([]map[int]bool{cohort, days[later]}))
			want = append(want, fmt.Sprintf("%.1f", 100*float64(both)/float64(len(cohort))))
		}
		assert.Contains(t, got, strings.Join(want, " "))
	}
	page, frequency := d.page(args...), make([]int, len(days))
	for _, count := range visits(days) {
		frequency[count-1]++
	}
	for at, users := range frequency {
		assert.Contains(t, page, fmt.Sprintf("<title>%d: %d users</title>", at+1, users))
	}
}

func TestThePageIsSelfContainedAndNamesStayText(t *testing.T) {
	d := newDesk(t)
	const name = `</title></code><script src="x">&`
	d.must("SETBIT", name+"001", "5", "1")
	for _, to := range []string{"2028-01-01", "2028-12-31"} {
		page := d.page("--keys", name+"%j", "--title", name, "--from", "2028-01-01", "--to", to)
		assert.Equal(t, 4, strings.Count(page, "&lt;/title&gt;&lt;/code&gt;&lt;script src=&#34;x&#34;&gt;&amp;"))
		assert.Empty(t, regexp.MustCompile(`<script|<link|<img|src="|href|url\(|@import|NaN|Inf|ZgotmplZ`).FindAllString(page, -1))
	}
}

func TestAReportThatCannotBeRightIsRefused(t *testing.T) {
	d := newDesk(t)
	d.must("HSET", "hash:02", "field", "value")
	for complaint, args := range map[string][]string{
		"--from must be a date":    {"--from", "2026-02-30"},
		"--to is before --from":    {"--to", "2025-12-31"},
		"at most 366 days":         {"--to", "2027-01-02"},
		"two days the same key":    {"--keys", "login:%Y%m"},
		"must be followed by":      {"--cohorts", "login:%d%"},
		"--follow must be":         {"--follow", "0"},
		"are all missing or empty": {},
		`"hash:02": WRONGTYPE`:     {"--keys", "hash:%d"},
	} {
		d.fails(complaint, append([]string{"report", "--keys", "login:%d", "--from", "2026-01-01", "--to", "2026-01-03"}, args...)...)
	}
}

func TestTheDemoKeepsToItsPrefixAndPrintsACommandThatWorks(t *testing.T) {
	d := newDesk(t)
	_, next, found := strings.Cut(d.succeeds("demo"), "  bitloom report ")
	require.True(t, found)
	assert.Len(t, d.keys(), 60)
	assert.Len(t, d.must("KEYS", "bitloom-demo:*").Elems, 60)

	args := []string{"report"}
	for _, word := range regexp.MustCompile(`'[^']*'|[^\s\\]+`).FindAllString(next, -1) {
		args = append(args, strings.Trim(word, "'"))
	}
	stdout, stderr, err := bitloom(t, args...)
	require.NoError(t, err, stderr)
	assert.Contains(t, stdout, "A synthetic month")
	signups, err := d.must("BITCOUNT", "bitloom-demo:signup:20260630").Int()
	require.NoError(t, err)
	assert.Contains(t, rows(stdout), fmt.Sprintf("2026-06-30 %d,%03d", signups/1000, signups%1000))

	before := d.Contents()
	d.succeeds("demo")
	assert.Equal(t, before, d.Contents())
}
