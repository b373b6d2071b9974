package tools

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (d desk) offsets(key string) []string { return d.must("BITRANGEINTARRAY", key, "0", "-1").Texts() }

// realIDsIn returns the real_id column of the only file in a directory, with "null" for a null.
func realIDsIn(t *testing.T, dir string) (ids []string) {
	t.Helper()
	require.Len(t, filesIn(t, dir), 1)
	stored, err := parquet.ReadFile[struct {
		RealID *string `parquet:"real_id,optional"`
	}](filesIn(t, dir)[0])
	require.NoError(t, err)
	for _, row := range stored {
		if row.RealID == nil {
			row.RealID = new("null")
		}
		ids = append(ids, *row.RealID)
	}
	return ids
}

func TestArchivesOfEveryLayoutKeepOpening(t *testing.T) {
	d, dir := newDesk(t), t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata")))
	first, second := filepath.Join(dir, "archive-v1"), filepath.Join(dir, "archive-v2")
	d.succeeds("restore", first, second)
	assert.Equal(t, []string{"0", "2", "70000", "3000000"}, d.offsets("login:20260601"))
	assert.Equal(t, "375013", d.must("STRLEN", "login:20260601").Text)
	assert.Equal(t, "99999999999123", d.must("PEXPIRETIME", "login:20260601").Text)
	assert.Equal(t, []string{"0", "1", "2"}, d.offsets("login:20260602"))
	assert.Equal(t, []string{"ada", "1790123456789012481", "null"}, realIDsIn(t, second))

	d.succeeds("archive", "--match", "login:20260601", "--to", first, "--delete")
	d.must("SETBIT", "login:20260601", "1", "1")
	assert.Contains(t, d.succeeds("archive", "--match", "login:20260601", "--to", first, "--merge"), "5 ids")
}

func TestArchiveLeavesHyperLogLogsAlone(t *testing.T) {
	d, dir := newDesk(t), t.TempDir()
	d.script("PFADD uv:sparse a b c\nPFADD uv:dense" + numbered("#", 5000))
	d.fails("no bitmap matches", "archive", "--match", "uv:*", "--to", dir, "--delete")
	d.must("SET", "uv:bitmap", "HYLL by chance")
	assert.Contains(t, d.succeeds("archive", "--match", "uv:*", "--to", dir, "--delete"), "Leaving 2 HyperLogLogs alone.")
	assert.ElementsMatch(t, []string{"uv:sparse", "uv:dense"}, d.keys())
	assert.Len(t, filesIn(t, dir), 1)
}

func TestLateEventsJoinAnArchivedDay(t *testing.T) {
	d, dir := newDesk(t), t.TempDir()
	archive := []string{"archive", "--match", "day", "--to", dir, "--merge", "--delete"}
	for _, late := range []string{"BM.ADD day 1 5000000", "BM.ADD day 1 2", "BM.ADD day 9000000"} {
		d.script(late)
		d.succeeds(archive...)
		assert.Empty(t, d.keys())
	}
	d.must("BM.ADD", "day", "3")
	d.meddling("BITOP", func() { d.Do("BM.ADD", "day", "4") }).succeeds("restore", dir, "--merge")
	assert.Equal(t, []string{"1", "2", "3", "4", "5000000", "9000000"}, d.offsets("day"))
	assert.Equal(t, []string{"day"}, d.keys())
	assert.Len(t, filesIn(t, dir), 1)

	d.script("DEL day\nPFADD day a")
	d.fails("only bitmaps can be merged", "restore", dir, "--merge")
	assert.Equal(t, "1", d.must("PFCOUNT", "day").Text)
	d.fails("either --merge or --replace", "restore", dir, "--merge", "--replace")
}

func TestAMergeKeepsTheLaterExpiry(t *testing.T) {
	const sooner, later, never = "PEXPIREAT day 9000000000000", "PEXPIREAT day 9000000000001", "PERSIST day"
	d := newDesk(t)
	for _, c := range []struct{ archived, live, want string }{
		{sooner, later, "9000000000001"}, {later, sooner, "9000000000001"}, {sooner, never, "-1"}, {never, sooner, "-1"}, {sooner, "DEL day", "9000000000000"},
	} {
		dir := t.TempDir()
		d.script("SET day a\n" + c.archived)
		d.succeeds("archive", "--match", "day", "--to", dir)
		d.script("SET day b\n" + c.live)
		d.succeeds("restore", dir, "--merge")
		assert.Equal(t, c.want, d.must("PEXPIRETIME", "day").Text, c)
		if d.script("SET day b\n" + c.live); len(d.keys()) > 0 {
			d.succeeds("archive", "--match", "day", "--to", dir, "--merge", "--delete")
			d.succeeds("restore", dir)
			assert.Equal(t, c.want, d.must("PEXPIRETIME", "day").Text, c)
		}
	}
}

func TestAFailedMergeLeavesTheFileAndTheKey(t *testing.T) {
	d, dir := newDesk(t), t.TempDir()
	merge := []string{"archive", "--match", "day", "--to", dir, "--merge", "--delete"}
	d.must("ID.MARK", "users", "day", "ada", "bob")
	d.succeeds(append(merge, "--dict", "users")...)
	path := filesIn(t, dir)[0]
	whole, err := os.ReadFile(path)
	require.NoError(t, err)
	refuses := func(d desk, complaint string, file []byte, args ...string) {
		require.NoError(t, os.WriteFile(path, file, 0o600))
		d.fails(complaint, append(merge, args...)...)
		after, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, file, after, complaint)
		assert.Contains(t, d.keys(), "day", complaint)
	}
	d.must("ID.MARK", "users", "day", "cat")
	refuses(d, `needs --dict "users"`, whole)
	refuses(d, "damaged", bytes.Replace(whole, []byte(`"real_ids_sha256":"`), []byte(`"real_ids_sha257":"`), 1), "--dict", "users")
	refuses(d.meddling("\r\n262143\r\n", func() { d.Do("ID.MARK", "users", "day", "dan") }), "it changed", whole, "--dict", "users")
	d.script("DEL users\nID.ASSIGN users bob ada cat dan")
	refuses(d, "another id in the file", whole, "--dict", "users")
	d.script("DEL users\nID.ASSIGN users ada bob")
	refuses(d, "not written with that dictionary", whole, "--dict", "users")
}

func TestAMergeBringsRealIDsUpToDate(t *testing.T) {
	d, dir := newDesk(t), t.TempDir()
	archive := []string{"archive", "--match", "day", "--to", dir, "--delete"}
	d.must("ID.MARK", "users", "day", "ada", "", "\xff", "gone")
	d.succeeds(archive...)
	d.must("ID.MARK", "users", "day", "late")
	d.succeeds(append(archive, "--merge", "--dict", "users")...)
	assert.Equal(t, []string{"ada", "", `"\xff"`, "gone", "late"}, realIDsIn(t, dir))
	d.script("ID.FORGET users gone\nID.MARK users day later")
	d.succeeds(append(archive, "--merge", "--dict", "users")...)
	assert.Equal(t, []string{"ada", "", `"\xff"`, "null", "late", "later"}, realIDsIn(t, dir))
}
