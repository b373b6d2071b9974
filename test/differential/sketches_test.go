//go:build redisbloom

package differential

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/bitloom/bitloom/test/harness"
)

func init() {
	looseRules["TOPK.INFO"] = sameButForDigits
	contentReaders["CMSk-TYPE"] = func(d *duel, key string) {
		d.send("CMS.INFO", key)
		d.send(join(command{"CMS.QUERY", key}, d.repeat(200, 200, d.item))...)
	}
	contentReaders["TopK-TYPE"] = func(d *duel, key string) {
		d.send("TOPK.INFO", key)
		d.send("TOPK.LIST", key, "WITHCOUNT")
		d.send(join(command{"TOPK.COUNT", key}, d.repeat(100, 100, d.topItem))...)
	}
}

func TestCountMinSketchesAgree(t *testing.T) {
	playAgainst(t, harness.RedisBloom(t), *rounds, 800, countMinStep)
}

func TestTopKSketchesAgree(t *testing.T) {
	playAgainst(t, harness.RedisBloom(t), *rounds, 800, topKStep)
}

func TestDumpsOfSketchesMoveBothWays(t *testing.T) {
	playAgainst(t, harness.RedisBloom(t), *rounds, 300, dumping(sketchStep))
}

func TestFilesOfSketchesMoveBothWays(t *testing.T) { playWithFiles(t, harness.RedisBloom, sketchStep) }

func TestSketchesReadAndWriteFractionsAlike(t *testing.T) {
	playAgainst(t, harness.RedisBloom(t), 1, 600, func(d *duel) {
		x := pick(d, d.Float64(), math.Pow(d.Float64(), 12), math.Ldexp(1, -d.IntN(160)))
		text := strconv.FormatFloat(x, 'e', pick(d, d.IntN(8), 14), 64)
		d.send("CMS.INITBYPROB", "c", pick(d, "0.5", "0.03", "0.007", "1e-30"), text)
		d.send("CMS.INFO", "c")
		d.send("TOPK.RESERVE", "t", "1", "1", "1", text)
		d.send("TOPK.INFO", "t")
		d.send("DEL", "c", "t")
	})
}

// sameButForDigits lets Redis spell the same decay with 16 or more digits, as it now and then does.
func sameButForDigits(ours, theirs harness.Reply) bool {
	if !sameShape(ours, theirs) {
		return false
	}
	a, b, last := ours.Texts(), theirs.Texts(), len(ours.Elems)-1
	x, _ := strconv.ParseFloat(a[last], 64)
	y, _ := strconv.ParseFloat(b[last], 64)
	return slices.Equal(a[:last], b[:last]) && x == y && len(b[last]) > 16
}

func sketchStep(d *duel) { pick(d, countMinStep, topKStep)(d) }

// countMinStep keeps totals below 2⁶³, where RedisBloom's wrap and Bitloom's stop.
func countMinStep(d *duel) {
	key := d.key()
	switch d.IntN(12) {
	case 0:
		d.send("DEL", key)
		d.try("CMS.INITBYDIM", key, pick(d, "20", "20", "20", "1", "9001"), "3")
	case 1:
		d.try(pick(d, command{"CMS.INITBYPROB", key, "0.1", "0.2"}, command{"CMS.INFO", key})...)
	case 2, 3:
		sources := d.repeat(1, 3, d.key)
		weights := d.repeat(len(sources), len(sources), func() string { return pick(d, "1", "1", "0", "2", "-1", "70000", "x") })
		count := pick(d, len(sources), len(sources), len(sources), d.between(-1, 4))
		d.send(join(command{"CMS.MERGE", key, itoa(count)}, sources, d.maybe(join(command{d.option("WEIGHTS")}, weights)...))...)
	case 4, 5:
		d.try(join(command{"CMS.QUERY", key}, d.repeat(1, 20, d.item))...)
	default:
		args := command{"CMS.INCRBY", key}
		for range d.between(1, 6) {
			n := itoa(d.IntN(50))
			if d.oneIn(40) {
				n = pick(d, "-1", "x", "", "4294967290", "4294967296", "99999999999")
			}
			args = append(args, d.item(), n)
		}
		d.send(join(args, d.maybe(d.maybe(d.maybe("odd")...)...))...)
	}
}

// topItem is never empty and has no zero byte, which RedisBloom's replies and files do not keep.
func (d *duel) topItem() string { return "p" + strings.ReplaceAll(d.member(40), "\x00", "0") }

// topKStep uses decays that leave nothing to chance: a collision always wears a count, or never.
func topKStep(d *duel) {
	key := d.key()
	switch d.IntN(40) {
	case 0, 1:
		d.send("DEL", key)
		fallthrough
	case 2, 3:
		d.send("TOPK.RESERVE", key, itoa(d.IntN(20)), pick(d, "1", "8", "30", "9001", "0"), itoa(d.IntN(6)), pick(d, "1", "1", "1e-300", "2"))
	case 4, 5, 6, 7:
		d.try(join(command{"TOPK.LIST", key}, d.maybe(d.option("WITHCOUNT", "WITH", "WITHCOUNTS")))...)
	case 8, 9, 10, 11:
		d.try(join(command{pick(d, "TOPK.QUERY", "TOPK.COUNT"), key}, d.repeat(1, 20, d.topItem))...)
	case 12:
		d.send("TOPK.INCRBY", key, d.topItem(), pick(d, "-1", "x", "100000", "100001"))
	case 13, 14, 15, 16, 17, 18:
		d.send("TOPK.INCRBY", key, d.topItem(), itoa(d.IntN(20)), d.topItem(), itoa(d.IntN(3)))
	default:
		d.send(join(command{"TOPK.ADD", key}, d.repeat(0, 12, d.topItem))...)
	}
}
