//go:build clients

package tools

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func runDuckDB(t *testing.T, script string) string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "duckdb", "-csv", "-noheader", "-c", script).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

func TestImportReadsWhatAWarehouseWrites(t *testing.T) {
	d, dir := newDesk(t), t.TempDir()
	const long, uuid = "123456789012345678", "123e4567-e89b-12d3-a456-426614174000"
	files := []string{"e.csv", "e.csv.gz", "e.tsv", "e.jsonl", "e.jsonl.gz", "e.parquet"}
	script := fmt.Appendf(nil, `SET TimeZone = 'Asia/Kolkata'; CREATE TABLE e AS SELECT
		%[1]s::BIGINT AS big, %[1]s::UBIGINT AS unsigned, %[1]s::DECIMAL(38, 0) AS exact, %[1]s::DOUBLE AS rounded, '%[2]s'::UUID AS uuid,
		TIMESTAMPTZ '2026-06-01 16:00:00.25+00' AS instant, TIMESTAMP '2026-06-01 16:00:00' AS wall, DATE '2026-06-02' AS day, epoch_us(instant) AS micros,
		'say "hi", then' || chr(10) || 'go' AS note;`, long, uuid)
	for _, name := range files {
		script = fmt.Appendf(script, "COPY e TO '%s' %s;", filepath.Join(dir, name), map[string]string{"e.tsv": `(DELIMITER '\t')`, "e.parquet": "(COMPRESSION zstd)"}[name])
	}
	runDuckDB(t, string(script))
	for _, name := range files {
		path, common := filepath.Join(dir, name), " --zone Asia/Shanghai --dict users --key d:%Y%m%d"
		for options, id := range map[string]string{
			"--id big --time instant": long, "--id unsigned --time day": long, "--id exact --time micros": long, "--id uuid --time wall --input-zone UTC": uuid,
		} {
			d.must("FLUSHALL")
			d.succeeds(importOf(path, options+common)...)
			assert.Equal(t, map[string][]string{"d:20260602": {id}}, d.members("d:*"), name, options)
		}
		d.fails("a float has rounded", importOf(path, "--id rounded --time day"+common)...)
		d.fails("--input-zone", importOf(path, "--id big --time wall"+common)...)
	}
}

func TestAnArchiveWithRealIDsJoinsToAWarehousesUsers(t *testing.T) {
	d, dir := newDesk(t), t.TempDir()
	d.script("ID.MARK users login:1 123456789012345678 ada gone\nID.MARK users login:2 ada\nID.FORGET users gone")
	d.succeeds("archive", "--match", "login:*", "--dict", "users", "--to", dir)
	assert.Equal(t, "login:1,free\nlogin:1,paid\nlogin:2,paid\n", runDuckDB(t, fmt.Sprintf(`SELECT key, plan FROM '%s/*.parquet'
		JOIN (VALUES ('ada', 'paid'), ('123456789012345678', 'free'), ('gone', 'none')) users(user_id, plan) ON real_id = user_id ORDER BY ALL`, dir)))
}
