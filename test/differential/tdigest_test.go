//go:build redisbloom

package differential

import (
	"math"
	"testing"

	"github.com/bitloom/bitloom/test/harness"
)

func init() {
	for _, name := range []string{"TDIGEST.QUANTILE", "TDIGEST.BYRANK", "TDIGEST.BYREVRANK"} {
		looseRules[name] = sameButForNaN
	}
	contentReaders["TDIS-TYPE"] = func(d *duel, key string) {
		d.send(join(command{"TDIGEST.QUANTILE", key}, d.repeat(50, 50, d.fraction))...)
		d.send("TDIGEST.INFO", key)
	}
}

func TestTDigestsAgree(t *testing.T) {
	playAgainst(t, harness.RedisBloom(t), *rounds, 1500, tdigestStep)
}

func TestDumpsOfTDigestsMoveBothWays(t *testing.T) {
	playAgainst(t, harness.RedisBloom(t), *rounds, 300, dumping(tdigestStep))
}

func TestFilesOfTDigestsMoveBothWays(t *testing.T) {
	playWithFiles(t, harness.RedisBloom, queriedTDigestStep)
}

func TestReplicasEndWithEqualTDigests(t *testing.T) {
	playWithReplicas(t, harness.RedisBloom, queriedTDigestStep, func(d *duel) command {
		return pick(d, command{"TDIGEST.RESET", d.key()}, command{"PEXPIRE", d.key(), itoa(d.between(1, fleeting))})
	})
}

// queriedTDigestStep merges the buffers after each write, and by a write. RedisBloom's own log
// and replicas would miss a merge that a query or a snapshot had caused.
func queriedTDigestStep(d *duel) {
	key := d.key()
	d.send("TDIGEST.CREATE", key, "COMPRESSION", pick(d, "10", "100"))
	d.send("MULTI")
	d.send(join(command{"TDIGEST.ADD", key}, d.repeat(2, 300, d.measurements()))...)
	d.send("TDIGEST.MERGE", "sink", "1", key, "OVERRIDE")
	d.send("EXEC")
}

// sameButForNaN lets Bitloom give a number where RedisBloom divides by zero, beside an outermost centroid of two values.
func sameButForNaN(ours, theirs harness.Reply) bool {
	if !sameShape(ours, theirs) {
		return false
	}
	for i, want := range theirs.Texts() {
		if want != "nan" && want != "-nan" && want != ours.Elems[i].Text {
			return false
		}
	}
	return true
}

func (d *duel) fraction() string {
	return pick(d, decimal(d.Float64()), decimal(math.Pow(d.Float64(), 6)), decimal(1-math.Pow(d.Float64(), 6)), decimal(float64(d.IntN(11))/10))
}

// measurements returns a source of numbers that are all different, or often equal.
func (d *duel) measurements() func() string {
	return pick(d,
		func() string { return decimal(100 * d.NormFloat64()) },
		func() string { return itoa(int(30 * d.ExpFloat64())) },
		func() string { return itoa(d.IntN(3)) })
}

// tdigestStep never leaves a digest with one value, which RedisBloom's queries and files overlook.
func tdigestStep(d *duel) {
	key := d.key()
	compression := d.maybe(d.option("COMPRESSION"), pick(d, "1", "5", "20", "100", "150"))
	switch d.IntN(24) {
	case 0:
		d.send(pick(d, "DEL", "TDIGEST.RESET"), key)
	case 1, 2:
		d.send(join(command{"TDIGEST.CREATE", key}, pick(d, compression, compression, command{"COMPRESSION"}, command{"x", "1"}, command{"COMPRESSION", "0"}))...)
	case 3:
		sources := d.repeat(1, 3, d.key)
		count := pick(d, len(sources), len(sources), len(sources), d.between(-1, 4))
		d.send(join(command{"TDIGEST.MERGE", key, itoa(count)}, sources, compression, d.maybe(d.option("OVERRIDE", "OVERRIDE", "OVERRIDE", "COMPRESSION")))...)
	case 4, 5:
		d.try(pick(d, "TDIGEST.MIN", "TDIGEST.MAX", "TDIGEST.INFO", "TDIGEST.INFO"), key)
	case 6, 7:
		d.try(join(command{"TDIGEST.QUANTILE", key}, d.repeat(1, 8, d.fraction))...)
	case 8, 9, 10:
		d.try(join(command{pick(d, "TDIGEST.CDF", "TDIGEST.RANK", "TDIGEST.REVRANK"), key}, d.repeat(1, 8, d.measurements()))...)
	case 11, 12:
		d.try(join(command{pick(d, "TDIGEST.BYRANK", "TDIGEST.BYREVRANK"), key}, d.repeat(1, 8, func() string { return itoa(d.IntN(pick(d, 4, 3000))) }))...)
	case 13:
		d.try("TDIGEST.TRIMMED_MEAN", key, d.fraction(), d.fraction())
	case 14:
		d.send("TDIGEST.ADD", key, "1", pick(d, "inf", "-inf", "nan", "x", "", "0x10"))
	default:
		d.send(join(command{"TDIGEST.ADD", key}, d.repeat(2, pick(d, 3, 20, 400), d.measurements()))...)
	}
}
