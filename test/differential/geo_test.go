//go:build redis || redisbloom

package differential

import (
	"math"
	"strconv"
	"testing"
)

func init() {
	writers["places"] = func(d *duel) command { return d.geoCommand(d.key()) }
}

func TestPlacesAgree(t *testing.T) {
	play(t, 350, func(d *duel) { d.try(d.geoCommand(d.key())...) })
}

func TestPlaceCommandsTripTheSameWatches(t *testing.T) {
	play(t, 80, func(d *duel) { d.watching(func(d *duel) { d.send(d.geoCommand(d.key())...) }) })
}

func TestAnyScoreReadsAsTheSamePlace(t *testing.T) {
	play(t, 150, func(d *duel) {
		score := pick(d, d.anyDouble(), itoa(d.IntN(1<<54)), itoa(-d.IntN(1<<62)))
		d.send("ZADD", "k", score, "a", itoa(d.IntN(1<<52)), "b")
		d.send("GEOPOS", "k", "a", "b")
		d.send("GEOHASH", "k", "a", "b")
		d.send("GEODIST", "k", "a", "b")
	})
}

// C's library is allowed to be off in the last bit of a sine, and now and then it is.
func TestStoredDistancesAgreeToTheLastDigitsAndNearlyAlwaysInThem(t *testing.T) {
	const centres, places = 20, 50
	play(t, 1, func(d *duel) {
		unequal := 0
		for range centres {
			d.send(join(command{"GEOADD", "k"}, d.places(places, 1_000_000))...)
			d.send(join(command{"GEOSEARCHSTORE", "to", "k", "FROMLONLAT"}, d.point(), command{"BYRADIUS", "19000", "km", "STOREDIST"})...)
			ask := join(command{"ZMSCORE", "to"}, d.ask("ZRANGE", "k", "0", "-1").Texts())
			theirs := d.askOne(d.theirs, ask...).Texts()
			for i, ours := range d.askOne(d.ours, ask...).Texts() {
				x, _ := strconv.ParseFloat(ours, 64)
				if y, _ := strconv.ParseFloat(theirs[i], 64); math.Abs(x-y) > y*1e-13 {
					d.disagree(ask, ours, theirs[i])
				} else if x != y {
					unequal++
				}
			}
			d.send("DEL", "k", "to")
		}
		if unequal > centres*places/8 {
			d.fail("%d of %d distances differ", unequal, centres*places)
		}
	})
}

func decimal(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// point is mostly in a town, on a coarse grid so that distances tie, or else near an edge of the map or anywhere.
func (d *duel) point() command {
	const edge = 85.05112878
	around := func(middle, spread, limit float64) string {
		return decimal(min(max(middle+spread*(2*d.Float64()-1), -limit), limit))
	}
	switch d.IntN(6) {
	case 0:
		return command{around(0, 180, 180), around(0, edge, edge)}
	case 1:
		return command{around(pick(d, -180.0, 0, 180), 2, 180), around(pick(d, -edge, 0, 67, edge), 2, edge)}
	case 2, 3:
		return command{decimal(13 + float64(d.IntN(7))/128), decimal(52 + float64(d.IntN(7))/128)}
	}
	return command{around(13, 0.1, 180), around(52, 0.1, edge)}
}

func (d *duel) places(count, population int) (args command) {
	for range count {
		args = append(append(args, d.point()...), d.member(population))
	}
	return args
}

func (d *duel) unit() string { return d.option("M", "KM", "KM", "FT", "MI") }

func (d *duel) extent() string {
	return pick(d, decimal(math.Pow(10, 5*d.Float64()-0.5)), itoa(d.IntN(20)), itoa(d.IntN(9000)))
}

// geoCommand never stores distances, whose last digit may differ.
func (d *duel) geoCommand(key string) command {
	member := func() string { return d.member(60) }
	switch d.IntN(16) {
	case 0:
		return join(command{"GEOADD", key}, d.places(d.between(1, 200), pick(d, 60, 400)))
	case 1, 2, 3:
		return join(command{"GEOADD", key}, d.repeat(0, 2, func() string { return d.option("NX", "XX", "CH") }), d.places(d.between(1, 12), 60))
	case 4:
		return join(command{pick(d, "GEOPOS", "GEOHASH"), key}, d.repeat(0, 4, member))
	case 5:
		return join(command{"GEODIST", key, member(), member()}, d.maybe(d.unit()))
	case 6:
		return join(command{"GEOSEARCHSTORE", d.key(), key}, d.searchOptions(d.area(member), d.oneIn(10)))
	case 7, 8, 9:
		name, centre := "GEORADIUS", d.point()
		if d.oneIn(2) {
			name, centre = "GEORADIUSBYMEMBER", command{member()}
		}
		stores := d.maybe(d.maybe(d.option("STORE"), d.key())...)
		return join(command{name + pick(d, "", "", "_RO"), key}, centre, command{d.extent(), d.unit()},
			d.searchOptions([]command{stores}, stores == nil || d.oneIn(10)))
	}
	return join(command{"GEOSEARCH", key}, d.searchOptions(d.area(member), true))
}

// area now and then has a part too many or too few.
func (d *duel) area(member func() string) []command {
	from := func() command {
		return pick(d, command{d.option("FROMMEMBER"), member()}, join(command{d.option("FROMLONLAT")}, d.point()))
	}
	by := func() command {
		return pick(d, command{d.option("BYRADIUS"), d.extent(), d.unit()}, command{d.option("BYBOX"), d.extent(), d.extent(), d.unit()})
	}
	parts := []command{from(), by(), pick(d, from, by)()}
	if d.oneIn(15) {
		return parts[d.IntN(2):]
	}
	return parts[:2]
}

// searchOptions shuffles the given options together with others.
func (d *duel) searchOptions(options []command, detailed bool) command {
	options = append(options, d.maybe(d.option("ASC", "DESC")), d.maybe(d.option("COUNT"), itoa(d.IntN(pick(d, 5, 60)))), d.maybe(d.maybe(d.option("ANY"))...))
	if detailed {
		options = append(options, d.maybe(d.option("WITHDIST")), d.maybe(d.option("WITHCOORD")), d.maybe(d.option("WITHHASH")))
	}
	d.Shuffle(len(options), func(i, j int) { options[i], options[j] = options[j], options[i] })
	return join(options...)
}
