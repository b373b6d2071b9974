package tools

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/test/harness"
)

func newNodeDesk(t *testing.T) desk {
	t.Helper()
	return deskOf(t, harness.Bitloom(t, "--cluster-enabled", "yes"))
}

// A twin is the same data twice: whole on one server, and in parts on a node of a cluster.
type twin struct{ whole, parted desk }

// agree runs a command line on both, where @ marks the place of the part, and returns the sorted lines that both print.
func (w twin) agree(line string) []string {
	t := w.whole.t
	t.Helper()
	lines := func(output string) []string { return slices.Sorted(strings.Lines(output)) }
	want := w.whole.succeeds(strings.Fields(strings.ReplaceAll(line, "@", ""))...)
	got := w.parted.succeeds(strings.Fields(strings.ReplaceAll(line, "@", ":{*}") + " --parts 7")...)
	assert.Equal(t, lines(want), lines(strings.ReplaceAll(got, ":{*}", "")), line)
	return lines(want)
}

func TestTheSubcommandsSayTheSameOfPartsAsOfTheWhole(t *testing.T) {
	random, events := seeded.Rand(t), "id,ts,os\n"
	for range 2000 {
		day := []int{1, 2, 3, 5, 8, 9, 10}[random.IntN(7)]
		events += fmt.Sprintf("%d,2026-06-%02d,%s\n", random.IntN(900), day, []string{"ios", "web"}[random.IntN(2)])
	}
	file := saved(t, "events.csv", events+"5,2026-06-12,tv\n") // only one part has that day
	for _, dict := range []string{"", " --dict users@"} {
		w := twin{newDesk(t), newNodeDesk(t)}
		load := "import " + file + " --id id --time ts --key in@:%Y%m%d --key by:%{os}@:%Y%m%d --key os@:%{os} --hll uv@:%Y%m%d" + dict
		w.agree(load)
		w.agree(load + " --check")
		assert.NotEmpty(t, w.agree("export --query 1-2 in@:20260601 in@:20260612"+dict))
		for _, view := range []string{
			"in@:%Y%m%d --split os@:* --funnel by:ios@:%Y%m%d,by:web@:%Y%m%d --cohorts first-seen",
			"in@:%Y%m%d --split by:*@:%Y%m%d --filter os@:web --cohorts by:ios@:%Y%m%d",
			"uv@:%Y%m%d",
		} {
			w.agree("report --format json --keys " + view)
		}
		_, page := fetch(t, w.parted.dashboard("--keys", "in:{*}:%Y%m%d", "--split", "os:{*}:*", "--parts", "7"), nil)
		assert.Contains(t, page, ">ios<")

		w.parted.must("BM.ADD", "in:{6}:20260612", "1") // in a part for which the file has no row
		w.parted.fails("differ", strings.Fields(strings.ReplaceAll(load, "@", ":{*}")+" --check --parts 7")...)
	}
}

func TestIDsGoToTheDocumentedPartsAndAWrongNumberOfPartsIsRefused(t *testing.T) {
	d := newDesk(t)
	names, numbers := saved(t, "names.csv", "id\n123456789\nada\nbob\neve\n"), saved(t, "numbers.csv", "id\n130\n274877906943\n")
	d.succeeds(importOf(names, "--id id --dict users:{*} --key a:{*} --parts 64")...)
	assert.Equal(t, []string{"123456789"}, d.must("ID.NAMES", fmt.Sprintf("users:{%d}", 0xcbf43926%64), "0").Texts())
	d.succeeds(importOf(numbers, "--id id --key b:{*} --parts 64")...)
	assert.Equal(t, "1", d.must("GETBIT", "b:{2}", "2").Text)
	assert.Equal(t, "130\n274877906943\n", d.succeeds("export", "b:{*}", "--parts", "64"))

	d.fails("was not filled with --parts 100", importOf(names, "--id id --dict users:{*} --key a:{*} --parts 100")...)
	d.fails(`"b:{2}" exists, so there are more than 2 parts`, "export", "b:{*}", "--parts", "2")
	d.fails("is not an offset from 0 to 8589934591", importOf(numbers, "--id id --key c:{*} --parts 2")...)
	d.fails(`"users" needs one {*}`, importOf(names, "--id id --dict users --key a:{*} --parts 64")...)
	d.fails("--parts is required", "report", "--keys", "in:{*}:%Y%m%d")
	d.fails(`"paid" needs one {*}`, "report", "--keys", "in:{*}:%Y%m%d", "--filter", "paid", "--parts", "2")
	d.fails("from 1 to 4096", "export", "b:{*}", "--parts", "4097")
}

func TestTheOtherSubcommandsWorkOnACluster(t *testing.T) {
	node, plain, dir := newNodeDesk(t), newDesk(t), filepath.Join(t.TempDir(), "out")
	for _, d := range []desk{node, plain} {
		d.script("BM.ADD a 1 2\nBM.ADD b{x} 3\nBM.ADD c}{ 4")
	}
	node.succeeds("archive", "--match", "*", "--to", dir, "--delete")
	require.Equal(t, "0", node.must("DBSIZE").Text)
	plain.fails("differ", "verify", "--against", "redis://"+node.addr, "--wait", "0")
	node.fails("differ", "verify", "--against", "redis://"+plain.addr, "--wait", "0")
	node.succeeds("restore", dir)
	node.succeeds("restore", dir, "--merge")
	assert.Contains(t, node.succeeds("verify", "--against", "redis://"+plain.addr), "3 keys: 3 same")
	node.fails("need the same hash tag", "export", "a", "b{x}")

	assert.Contains(t, node.succeeds("demo"), "--keys 'bitloom-demo:{shop}:login:%Y%m%d'")
	node.succeeds("report", "--keys", "bitloom-demo:{shop}:login:%Y%m%d", "--from", "2026-06-01")
}
