package tools

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/test/harness"
)

func saved(t *testing.T, name, content string) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func importOf(path, options string) []string {
	return append([]string{"import", path}, strings.Fields(options)...)
}

// members returns the sorted ids in each bitmap that matches, by the dictionary "users".
func (d desk) members(pattern string) map[string][]string {
	all := map[string][]string{}
	for _, key := range d.must("KEYS", pattern).Texts() {
		offsets := d.must("BITRANGEINTARRAY", key, "0", "-1").Texts()
		all[key] = slices.Sorted(slices.Values(d.must(append([]string{"ID.NAMES", "users"}, offsets...)...).Texts()))
	}
	return all
}

const (
	loginEvents = `user_id,ts,platform
123456789012345678,2026-06-01T15:59:59Z,ios
123456789012345679,2026-06-01T16:00:00Z,web
ada,1780329600000,ios
ada,2026-06-02,ios
`
	loginOptions = "--id user_id --time ts --zone Asia/Shanghai --dict users --key login:%Y%m%d --key login:%{platform}:%Y%m%d --hll uv:%Y%m"
)

var loginMembers = map[string][]string{
	"login:20260601": {"123456789012345678"}, "login:20260602": {"123456789012345679", "ada"},
	"login:ios:20260601": {"123456789012345678"}, "login:ios:20260602": {"ada"}, "login:web:20260602": {"123456789012345679"},
}

func TestImportFillsEveryKeyAndIsHarmlessToRepeat(t *testing.T) {
	d, args := newDesk(t), importOf(saved(t, "events.csv", loginEvents), loginOptions)
	assert.Equal(t, "Imported 4 rows from 2026-06-01 to 2026-06-02. That set 6 new bits.\n", d.succeeds(args...))
	assert.Equal(t, loginMembers, d.members("login:*"))
	d.must("PFADD", "direct", "123456789012345678", "123456789012345679", "ada")
	assert.Equal(t, d.must("GET", "direct").Text, d.must("GET", "uv:202606").Text)

	before := d.Contents()
	assert.Contains(t, d.succeeds(args...), "0 new bits")
	assert.Equal(t, before, d.Contents())
}

func TestImportReadsStandardInput(t *testing.T) {
	for _, operand := range []string{"-", ""} {
		d := newDesk(t)
		cmd := exec.CommandContext(t.Context(), harness.BitloomOptions(t).Path, strings.Fields("import --url redis://"+d.addr+" "+loginOptions+" "+operand)...)
		cmd.Stdin = strings.NewReader(loginEvents)
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", output)
		assert.Equal(t, loginMembers, d.members("login:*"))
	}
}

func TestZonesAreBuiltIn(t *testing.T) {
	program, err := os.ReadFile(harness.BitloomOptions(t).Path)
	require.NoError(t, err)
	assert.Positive(t, strings.Index(string(program), "Asia/KathmanduTZif"), "the time package's own archive of zones")
}

func TestWithoutADictionaryIDsAreOffsets(t *testing.T) {
	d := newDesk(t)
	d.succeeds(append(importOf(saved(t, "a.csv", "id\n007\n0\n"), "--id id --key all"), saved(t, "b.jsonl", `{"id":4294967295}`))...)
	assert.Equal(t, []string{"0", "7", "4294967295"}, d.must("BITRANGEINTARRAY", "all", "0", "-1").Texts())
	d.fails("line 2: user_id \"123456789012345678\" is not an offset", importOf(saved(t, "c.csv", loginEvents), "--id user_id --key all")...)
	d.succeeds(importOf(saved(t, "c.csv", loginEvents), "--id user_id --hll uv")...)
}

func TestABadRowStopsAnImportUnlessItIsSkipped(t *testing.T) {
	d, path := newDesk(t), saved(t, "events.csv", loginEvents+"1.23457E+17,2026-06-02,ios\nbob,02/06/2026,ios\nbob,2026-06-02,\nbob\n")
	d.fails(path+`: line 6: user_id "1.23457E+17" is a number that a spreadsheet`, importOf(path, loginOptions)...)
	assert.Empty(t, d.keys())

	stdout, stderr, err := bitloom(t, importOf(path, loginOptions+" --skip-bad --url redis://"+d.addr)...)
	require.NoError(t, err)
	assert.Contains(t, stdout, "Imported 4 rows from 2026-06-01 to 2026-06-02, and skipped 4 bad rows.")
	assert.Contains(t, stderr, "line 8: platform is missing or empty; --empty")
	assert.Equal(t, loginMembers, d.members("login:*"))

	_, stderr, err = bitloom(t, importOf(saved(t, "more.jsonl", `{"user_id":"bob","ts":"2026-06-02"}`), loginOptions+" --empty none --url redis://"+d.addr)...)
	require.NoError(t, err)
	assert.Equal(t, `"platform" was empty in 1 of 1 row, and became "none".`+"\n", stderr)
	assert.Equal(t, map[string][]string{"login:none:20260602": {"bob"}}, d.members("login:none:*"))
}

func TestPaddingAndNullsMeanTheSameInEveryFormat(t *testing.T) {
	const options = "--id id --time ts --dict users --key k:%{region}:%d --hll uv:%{region}"
	for _, content := range []string{
		"id,ts,region\nada  , 2026-06-01,NA \nada,2026-06-01,NA\nbob,2026-06-01,\\N\ncat,2026-06-01,NULL\n",
		`{"id":"ada  ","ts":" 2026-06-01","region":"NA "}
		{"id":"ada","ts":"2026-06-01","region":"NA"}
		{"id":"bob","ts":"2026-06-01","region":null}
		{"id":"cat","ts":"2026-06-01","region":" "}`,
	} {
		d, path := newDesk(t), saved(t, "events", content)
		d.fails("region is missing or empty; --empty", importOf(path, options)...)
		_, stderr, err := bitloom(t, importOf(path, options+" --empty none --url redis://"+d.addr)...)
		require.NoError(t, err)
		assert.Equal(t, `"region" was empty in 2 of 4 rows, and became "none".`+"\n", stderr)
		assert.Equal(t, map[string][]string{"k:NA:01": {"ada"}, "k:none:01": {"bob", "cat"}}, d.members("k:*"))
	}
	d := newDesk(t)
	d.succeeds(importOf(saved(t, "exact.jsonl", `{"id":"ada "}`), "--id id --dict users --key k --exact-ids")...)
	assert.Equal(t, map[string][]string{"k": {"ada "}}, d.members("k"))
}

func TestAnImportThatWouldBeWrongWritesNothing(t *testing.T) {
	d, path := newDesk(t), saved(t, "events.csv", loginEvents)
	d.script("PFADD sketch a\nSETBIT bits 1 1\nHSET hash f v")
	before := d.Contents()
	for complaint, args := range map[string][]string{
		"--input-zone":                      importOf(saved(t, "a.csv", loginEvents+"bob,2026-06-02 10:00:00,web\n"), loginOptions+" --skip-bad"),
		"only zeros after 15 digits":        importOf(saved(t, "b.csv", "id\n123456789012345000\n123456789012346000\n"), "--id id --dict users --key k --skip-bad"),
		"no good rows":                      importOf(path, "--id platform --key k --skip-bad"),
		"there are no rows":                 importOf(saved(t, "c.csv", ""), loginOptions),
		"no such file":                      importOf(path, loginOptions+" missing.csv"),
		`no column "os"`:                    importOf(path, loginOptions+" --key k:%{os}"),
		"--time is required":                importOf(path, "--id user_id --key k:%Y"),
		"--key or --hll is required":        importOf(path, "--id user_id"),
		"holds a HyperLogLog, not a bitmap": importOf(path, loginOptions+" --key sketch"),
		"holds a bitmap, not a HyperLogLog": importOf(path, loginOptions+" --hll bits"),
		"holds another type":                importOf(path, loginOptions+" --key hash"),
		`the dictionary "hash": WRONGTYPE`:  importOf(path, loginOptions+" --dict hash"),
	} {
		d.fails(complaint, args...)
		assert.Equal(t, before, d.Contents(), complaint)
	}
}

func TestCheckListsWhatOnlyOneSideHasAndWritesNothing(t *testing.T) {
	d := newDesk(t)
	d.succeeds(importOf(saved(t, "events.csv", loginEvents), loginOptions)...)
	assert.Contains(t, d.succeeds(importOf(saved(t, "events.csv", loginEvents), loginOptions+" --check")...), "Of 6 keys, 6 same and 0 different.")

	d.script("ID.MARK users login:20260601 ghost gone\nID.FORGET users gone")
	before := d.Contents()
	path := saved(t, "events.csv", loginEvents+"ada,2026-06-01,ios\nnew,2026-06-01,tv\nnew,2026-06-01,tv\n")
	stdout, _, err := bitloom(t, importOf(path, loginOptions+" --check --url redis://"+d.addr)...)
	require.EqualError(t, err, "exit status 1")
	assert.Equal(t, `"login:20260601": 2 only in the file, 2 only on the server
  file   "new"
  file   "ada"
  server "ghost"
  server offset 4, which has no id
"login:ios:20260601": 1 only in the file, 0 only on the server
  file   "ada"
"login:tv:20260601": 1 only in the file, 0 only on the server
  file   "new"
"uv:202606": the HyperLogLogs differ, with about 4 in the file and 3 on the server
Checked 7 rows from 2026-06-01 to 2026-06-02. Of 7 keys, 3 same and 4 different.
`, stdout)
	assert.Equal(t, before, d.Contents())
}

func TestAFileOfManyBatchesGoesInWholeAndComesOutAgain(t *testing.T) {
	d, random := newDesk(t), seeded.Rand(t)
	file, want := []byte("id,day\n"), map[string][]string{}
	for range 40_000 {
		id, day := fmt.Sprintf("u%0250d", random.IntN(12_000)), strconv.Itoa(20260601+random.IntN(2))
		file, want["d:"+day] = fmt.Appendf(file, "%s,%s\n", id, day), append(want["d:"+day], id)
	}
	for key, ids := range want {
		want[key] = slices.Compact(slices.Sorted(slices.Values(ids)))
	}
	const options = "--id id --time day --dict users --key d:%Y%m%d"
	d.fails("line 40002: it has 1 field, and the header has 2\nSome earlier rows may have been written", importOf(saved(t, "bad.csv", string(file)+"x"), options)...)
	args := importOf(saved(t, "events.csv", string(file)), options)
	d.succeeds(args...)
	assert.Equal(t, want, d.members("d:*"))
	assert.Contains(t, d.succeeds(append(args, "--check")...), "2 same")
	assert.Equal(t, want["d:20260601"], slices.Sorted(strings.FieldsSeq(d.succeeds("export", "--dict", "users", "d:20260601"))))
}
