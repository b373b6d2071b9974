package main

import "math"

// popularPage draws from a million pages, each about as often as the inverse of its rank.
func (p *pen) popularPage(int) label { return page(int(math.Pow(million, p.Float64()))) }

func sketchRows(s scale) []row {
	// Estimates on the way depend on the order of the connections, and Top-K's on chance too.
	countMin := job{speedup: 2, row: row{
		name:    "CMS.INCRBY, 2,000 × 7 counters",
		setup:   []load{once("CMS.INITBYPROB", "views", "0.001", "0.01")},
		work:    load{ops: s.of(500_000), racy: true, op: func(p *pen) { p.send("CMS.INCRBY", "views", p.popularPage(0), 1) }},
		check:   []load{once("CMS.INFO", "views"), once(repeat(5000, page, "CMS.QUERY", "views")...)},
		filters: true,
	}}
	topK := job{speedup: 2, row: row{
		name:    "TOPK.ADD, top 100 in 2,000 × 7 cells",
		setup:   []load{once("TOPK.RESERVE", "pages", 100, 2000, 7, "0.9")},
		work:    load{ops: s.of(500_000), racy: true, op: func(p *pen) { p.send("TOPK.ADD", "pages", p.popularPage(0)) }},
		check:   []load{once(repeat(4, page, "TOPK.QUERY", "pages")...)}, // page 0 is never drawn
		filters: true,
	}}
	return []row{countMin.deep(), topK.deep()}
}
