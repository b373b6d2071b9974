package tools

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestExportSelectsWhatTheServerWouldStore(t *testing.T) {
	d, random := newDesk(t), seeded.Rand(t)
	keys := []string{"a", "b", "c"}
	for i, key := range keys {
		for _, start := range []int{0, 8*(2<<20/3) - 50, 20_000_000 * (i + 1), 1<<32 - 100} { // the second spans a window's end
			add := []string{"BM.ADD", key}
			for range 60 {
				add = append(add, strconv.Itoa(start+random.IntN(100)))
			}
			d.must(add...)
		}
	}
	for _, query := range []string{"1 - 2", "OR", "atleast(2, 1..3)", "1 ^ 3"} {
		d.must(append([]string{"BM.STORE", "want", query}, keys...)...)
		want := d.must("BITRANGEINTARRAY", "want", "0", "-1").Texts()
		assert.Equal(t, want, strings.Fields(d.succeeds(append([]string{"export", "--query", query}, keys...)...)), query)
	}
}

func TestExportPrintsRealIDsForAUserWhoMayOnlyRead(t *testing.T) {
	d := newDesk(t)
	d.script("ID.MARK users mon 123456789012345678 =1+1 a,\"b both gone\nID.MARK users tue both\nID.FORGET users gone")
	d.script("ACL SETUSER reader on >pw ~* +@read +@connection +@transaction")
	for format, want := range map[string]string{
		"lines": "123456789012345678\n=1+1\na,\"b\n",
		"csv":   "id\n123456789012345678\n'=1+1\n\"a,\"\"b\"\n",
		"jsonl": `{"id":"123456789012345678"}` + "\n" + `{"id":"=1+1"}` + "\n" + `{"id":"a,\"b"}` + "\n",
	} {
		stdout, stderr, err := bitloom(t, "export", "--url", "redis://reader:pw@"+d.addr, "--query", "1 - 2 - 3", "--dict", "users", "--format", format, "mon", "tue", "wed")
		require.NoError(t, err, stderr)
		assert.Equal(t, want, stdout)
		assert.Equal(t, "\"wed\" is missing or empty.\nLeft out 1 forgotten id.\n", stderr)
	}
}

func TestExportRefusesWhatWouldMislead(t *testing.T) {
	d := newDesk(t)
	d.must("ID.MARK", "users", "day", "two\nlines")
	d.script("PFADD uv a\nSETBIT foreign 1 1")
	d.fails("use --format jsonl", "export", "--dict", "users", "day")
	d.fails("holds a HyperLogLog", "export", "uv")
	d.fails("not written with that dictionary", "export", "--dict", "users", "foreign")
	d.fails(`there is no dictionary "usres"`, "export", "--dict", "usres", "day")
	d.fails("none of the keys", "export", "dya")
	d.fails("--query", "export", "--query", "1 - 2", "day")
}
