//go:build redisbloom

package differential

import (
	"regexp"
	"testing"

	"github.com/bitloom/bitloom/test/harness"
)

// Bitloom differs on purpose for a filter with no given capacity and for one that has grown far, so
// items go only to filters that exist and have few tables.
var fewTables = regexp.MustCompile(`filters:[1-4] |filters:\d .*expansion:1$`)

func TestCuckooFiltersAgree(t *testing.T) {
	playAgainst(t, harness.RedisBloom(t), *rounds, 800, cuckooStep)
}

func cuckooStep(d *duel) {
	key := d.key()
	switch {
	case d.oneIn(60):
		cuckoo.swap(d, key, d.key())
	case d.oneIn(40):
		cuckoo.read(d, key)
	case d.oneIn(2):
		d.try(cuckooLookupOrDelete(d, key)...)
	case d.oneIn(50) || !fewTables.MatchString(d.ask("CF.DEBUG", key).Text):
		d.send(pick(d, "DEL", "DEL", "EXISTS"), key)
		d.try(cuckooCreate(d, key)...)
	default:
		d.try(cuckooAdd(d, key)...)
	}
}

func TestCuckooDumpsOfSeveralChunksAgree(t *testing.T) {
	playAgainst(t, harness.RedisBloom(t), 1, 1, func(d *duel) {
		d.send("CF.RESERVE", "large", itoa(d.between(17_000_000, 20_000_000)))
		d.send(join(command{"CF.INSERT", "large", "ITEMS"}, d.repeat(1000, 2000, d.visitor))...)
		cuckoo.swap(d, "large", "copy")
	})
}

func cuckooCreate(d *duel, key string) command {
	capacity := itoa(pick(d, d.between(2, 20), d.between(2, 250)))
	if d.oneIn(5) {
		return command{pick(d, "CF.INSERT", "CF.INSERTNX"), key, d.option("CAPACITY"), capacity, "ITEMS", d.item()}
	}
	return join(command{"CF.RESERVE", key, capacity},
		d.maybe(d.option("BUCKETSIZE"), itoa(d.between(1, 9))),
		d.maybe(d.option("MAXITERATIONS"), itoa(d.between(1, 50))),
		d.maybe(d.option("EXPANSION"), itoa(d.IntN(5))))
}

func cuckooAdd(d *duel, key string) command {
	if d.oneIn(3) {
		return command{pick(d, "CF.ADD", "CF.ADDNX"), key, d.item()}
	}
	return join(command{pick(d, "CF.INSERT", "CF.INSERTNX"), key},
		d.maybe(d.option("NOCREATE")), command{d.option("ITEMS")}, d.repeat(1, 16, d.item))
}

func cuckooLookupOrDelete(d *duel, key string) command {
	switch d.IntN(12) {
	case 0:
		return command{"CF.COMPACT", key}
	case 1:
		return join(command{"CF.MEXISTS", key}, d.repeat(1, 40, d.item))
	}
	return command{pick(d, "CF.EXISTS", "CF.COUNT", "CF.DEL", "CF.DEL", "CF.DEL"), key, d.item()}
}
