package tools

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

// dashboard starts one, which must later end cleanly on SIGINT, and returns its URL.
func (d desk) dashboard(args ...string) string {
	d.t.Helper()
	options := harness.BitloomOptions(d.t)
	cmd := exec.Command(options.Path, append([]string{"dashboard", "--url", "redis://" + d.addr, "--listen", "127.0.0.1:0"}, args...)...)
	cmd.Env, cmd.Stderr = append(os.Environ(), options.Env...), os.Stderr
	stdout, err := cmd.StdoutPipe()
	require.NoError(d.t, err)
	require.NoError(d.t, cmd.Start())
	d.t.Cleanup(func() {
		assert.NoError(d.t, cmd.Process.Signal(os.Interrupt))
		assert.NoError(d.t, cmd.Wait())
	})
	line, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(d.t, err)
	return strings.TrimSpace(strings.TrimPrefix(line, "Serving the dashboard at "))
}

func fetch(t *testing.T, url string, change func(*http.Request)) (status int, body string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	require.NoError(t, err)
	if change != nil {
		change(request)
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(text)
}

func TestTheDashboardShowsWhatTheReportDoesAndOnlyReads(t *testing.T) {
	d := newDesk(t)
	d.activity("login", "1 2", "2 3", "", "1 4", "1", "1", "1", "1 2")
	d.script(`
		BM.ADD plan:free 1 2
		BM.ADD plan:pro 3 4
		BM.ADD paid 2 3 4
		ACL SETUSER viewer on >secret ~* +@read +@connection`)
	url := d.dashboard("--url", "redis://viewer:secret@"+d.addr, "--keys", logins, "--segments", "plan:*", "--filter", "paid", "--from", "2026-06-02")
	for query, args := range map[string]string{
		"":                              "--filter paid --from 2026-06-02",
		"range=all&filter=":             "",
		"range=7&filter=plan:pro":       "--filter plan:pro --from 2026-06-02",
		"from=2026-06-04&to=2026-06-09": "--filter paid --from 2026-06-04 --to 2026-06-09",
		"range=30&by=week&split=plan:*&cohorts=first-seen": "--filter paid --by week --split plan:* --cohorts first-seen",
	} {
		status, got := fetch(t, url+"report.csv?"+query, nil)
		assert.Equal(t, http.StatusOK, status)
		assert.Equal(t, "\ufeff"+d.succeeds(append([]string{"report", "--keys", logins, "--format", "csv"}, strings.Fields(args)...)...), got, query)
	}

	d.must("BM.ADD", "login:20260609", "2", "3", "4")
	_, page := fetch(t, url, nil)
	assert.Contains(t, page, "Tue, Jun 9, 2026\n30 days: ≥3\n7 days: ≥3\nDaily: 3")
	status, _ := fetch(t, url, func(r *http.Request) { r.Method = http.MethodPost })
	assert.Equal(t, http.StatusMethodNotAllowed, status)
}

func TestAVisitorCanAskAboutNoOtherKey(t *testing.T) {
	d := newDesk(t)
	d.activity("login", "1 2")
	d.script(`
		BM.ADD plan:free 1
		SET session:token x`)
	url := d.dashboard("--keys", logins, "--segments", "plan:*")
	for query, complaint := range map[string]string{
		"split=session:*": "not among the choices", "filter=session:t": "not among the choices", "cohorts=s:%25d": "not among the choices",
		"range=-5": "not among the choices", "by=year": "must be day", "from=<b>": "must be a date", "from=1900-01-01": "at most 3660 days",
		"from=2020-01-01&to=2020-01-02": "go from 2026-06-01 to 2026-06-01",
	} {
		status, page := fetch(t, url+"?"+query, nil)
		assert.Equal(t, http.StatusBadRequest, status, query)
		assert.Contains(t, page, complaint)
		assert.Contains(t, page, "<form", "the visitor can choose again")
		assert.NotContains(t, page, "session:token")
		assert.NotContains(t, page, "<b>")
	}
}

func TestTheDashboardChecksTheHostOrAPassword(t *testing.T) {
	d := newDesk(t)
	d.activity("login", "1")
	open := d.dashboard("--keys", logins)
	for host, want := range map[string]int{
		"localhost:8379": http.StatusOK, "127.0.0.1": http.StatusOK, "[::1]:8379": http.StatusOK,
		"site.example": http.StatusForbidden, "localhost.example:8379": http.StatusForbidden, "127.0.0.1.example": http.StatusForbidden,
	} {
		for _, path := range []string{"", "report.csv"} {
			status, _ := fetch(t, open+path, func(r *http.Request) { r.Host = host })
			assert.Equal(t, want, status, host)
		}
	}
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		d.fails("--password", "dashboard", "--keys", logins, "--listen", address)
	}

	t.Setenv("BITLOOM_DASHBOARD_PASSWORD", "sesame")
	locked := d.dashboard("--keys", logins)
	for password, want := range map[string]int{"sesame": http.StatusOK, "sesam": http.StatusUnauthorized, "": http.StatusUnauthorized} {
		for _, path := range []string{"", "report.csv"} {
			status, _ := fetch(t, locked+path, func(r *http.Request) {
				r.Host = "site.example"
				r.SetBasicAuth("anyone", password)
			})
			assert.Equal(t, want, status, password)
		}
	}
}

func TestTheDashboardNamesAMistakeBeforeItServes(t *testing.T) {
	d := newDesk(t)
	d.activity("login", "1")
	for complaint, args := range map[string][]string{
		"no day has a key": {"--keys", "logn:%Y%m%d"}, "no key matches": {"--segments", "plan:*"},
		"--by must be": {"--by", "year"}, "--listen must look like": {"--listen", "8379"},
	} {
		d.fails(complaint, append([]string{"dashboard", "--keys", logins, "--listen", "127.0.0.1:0"}, args...)...)
	}
}
