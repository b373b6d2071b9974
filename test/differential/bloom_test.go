//go:build redisbloom

package differential

import (
	"strings"
	"testing"

	"github.com/bitloom/bitloom/test/harness"
)

func TestBloomFiltersAgree(t *testing.T) {
	playAgainst(t, harness.RedisBloom(t), *rounds, 800, bloomStep)
}

func bloomStep(d *duel) {
	switch d.IntN(40) {
	case 0:
		bloom.swap(d, d.key(), d.key())
	case 1:
		bloom.read(d, d.key())
	case 2, 3, 4:
		d.send("DEL", d.key())
	default:
		d.try(bloomCommand(d)...)
	}
}

func TestBloomDumpsOfSeveralChunksAgree(t *testing.T) {
	playAgainst(t, harness.RedisBloom(t), 1, 1, func(d *duel) {
		d.send("BF.RESERVE", "large", "0.001", itoa(d.between(10_000_000, 11_000_000)))
		d.send(join(command{"BF.MADD", "large"}, d.repeat(1000, 2000, d.visitor))...)
		bloom.swap(d, "large", "copy")
	})
}

func TestLongBloomBatchesAgree(t *testing.T) {
	playAgainst(t, harness.RedisBloom(t), *rounds, 4, func(d *duel) {
		item := func() string { return strings.Repeat(itoa(d.IntN(2000)), pick(d, 1, 1, 1, 3, 7, 80)) }
		d.send("DEL", "seen", "copy")
		d.send("BF.RESERVE", "seen", pick(d, "0.1", "0.001", "1e-9"), itoa(pick(d, 30, 700, 400_000)), "EXPANSION", itoa(d.IntN(3)))
		for _, name := range []string{"BF.MADD", "BF.MEXISTS", "BF.MADD", "BF.MEXISTS"} {
			d.send(join(command{name, "seen"}, d.repeat(1, 1500, item))...)
		}
		bloom.swap(d, "seen", "copy")
	})
}

func bloomCommand(d *duel) command {
	key := d.key()
	errorRate := pick(d, "0.01", "0.001", "1e-9", "0.25", "0.6", "0."+itoa(d.between(1, 999)))
	capacity := itoa(pick(d, 1, 2, d.between(1, 50), d.between(1, 5000)))
	growth := join(d.maybe(d.maybe(d.option("NONSCALING"))...), d.maybe(d.option("EXPANSION"), itoa(d.IntN(5))))
	switch d.IntN(8) {
	case 0, 1:
		return join(command{"BF.RESERVE", key, errorRate, capacity}, growth)
	case 2:
		return join(command{"BF.INSERT", key},
			d.maybe(d.option("CAPACITY"), capacity), d.maybe(d.option("ERROR"), errorRate), growth,
			d.maybe(d.maybe(d.option("NOCREATE"))...), command{d.option("ITEMS")}, d.repeat(1, 20, d.item))
	case 3, 4:
		return command{pick(d, "BF.ADD", "BF.EXISTS"), key, d.item()}
	case 5, 6:
		return join(command{pick(d, "BF.MADD", "BF.MEXISTS"), key}, d.repeat(1, 40, d.item))
	}
	return pick(d, command{"BF.CARD", key}, command{"BF.DEBUG", key},
		command{"BF.INFO", key, d.option("CAPACITY", "FILTERS", "ITEMS", "EXPANSION")})
}
