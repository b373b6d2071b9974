package main

import "strconv"

// place draws a longitude and a latitude in a square of about 100 km.
func (p *pen) place() (longitude, latitude string) {
	degrees := func(from, span float64) string { return strconv.FormatFloat(from+span*p.Float64(), 'f', 6, 64) }
	return degrees(13, 1.5), degrees(52, 0.9)
}

func geoRows(s scale) []row {
	members := s.of(200_000)
	add := func(p *pen, member int) {
		longitude, latitude := p.place()
		p.send("GEOADD", "places", longitude, latitude, user(member))
	}
	search := func(options ...any) func(*pen) {
		return func(p *pen) {
			longitude, latitude := p.place()
			p.send(append([]any{"GEOSEARCH", "places", "FROMLONLAT", longitude, latitude}, options...)...)
		}
	}
	fill, state := []load{each(members, func(p *pen) { add(p, p.index) })}, []load{once("ZRANGE", "places", 0, 999, "WITHSCORES")}
	var rows []row
	for _, r := range []row{
		{name: "GEOSEARCH, the nearest 10 of 60 with distances", setup: fill, work: load{ops: s.of(3000), op: search("BYRADIUS", 1, "km", "COUNT", 10, "WITHDIST")}},
		{name: "GEOSEARCH, a box of 80 in order", work: load{ops: s.of(3000), op: search("BYBOX", 2, 2, "km", "ASC")}},
		{name: "GEODIST", work: load{ops: s.of(50_000), op: func(p *pen) { p.send("GEODIST", "places", user(p.IntN(members)), user(p.IntN(members))) }}},
		{name: "GEOADD", work: load{ops: s.of(50_000), op: func(p *pen) { add(p, p.own(members)) }}, check: state},
	} {
		r.name += ", 200,000 places"
		rows = append(rows, job{speedup: 0.8, row: r}.deep())
	}
	return append(sharing(rows...), row{name: "Memory per place of 200,000", setup: fill, check: state, measure: memory(members, "B"), goal: atMost(1.25)})
}
