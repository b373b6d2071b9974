//go:build clients

package tools

import (
	"fmt"
	"os/exec"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDuckDBCountsTheSameMonthlyActivesAsTheServer(t *testing.T) {
	d, dir := newDesk(t), t.TempDir()
	union := []string{"BM.COUNT", "OR"}
	for day := 1; day <= 30; day++ {
		key := fmt.Sprintf("login:202606%02d", day)
		d.must("SETRANGE", key, strconv.Itoa(day*day*100), noise(byte(day), 3000))
		union = append(union, key)
	}
	d.must("SETBIT", "login:20260630", "50000000", "1")
	d.must("MSET", "login:20260701", noise(0, 1000), "login:\xff", "not UTF-8", "login:empty", "")
	want, err := d.must(union...).Int()
	require.NoError(t, err)
	d.succeeds("archive", "--match", "login:*", "--to", dir, "--delete")

	query := fmt.Sprintf(`SELECT count(DISTINCT id), max(id) FROM '%s/*.parquet' WHERE key LIKE '%%:202606%%'`, dir)
	got, err := exec.CommandContext(t.Context(), "duckdb", "-csv", "-noheader", "-c", query).CombinedOutput()
	require.NoError(t, err, "%s", got)
	assert.Equal(t, fmt.Sprintf("%d,50000000\n", want), string(got))
}
