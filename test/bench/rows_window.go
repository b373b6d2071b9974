package main

// windowRows have no peer, since only Bitloom has the option. Each is beside the same work on a plain filter.
func windowRows(s scale) (rows []row) {
	add, _ := bloomJobs(s, usualBloom, 10*million, 0.01)
	add.check, add.filters, add.solo = nil, false, true
	// The window is so short that dropping old items is part of what is measured.
	windowed := add
	windowed.setup = []load{
		once("BF.RESERVE", "bloom", "0.01", s.of(10*million), "WINDOW", 1),
		addUsers(s.of(bloomMembers), "BF.MADD", "bloom"),
	}
	add.name, windowed.name = "BF.ADD without a window, "+usualBloom, "BF.ADD with a window, "+usualBloom
	rows = []row{
		add.deep(),
		windowed.deep(),
		thousandAtOnce(add, "BF.MADD", "without a window, "+usualBloom, (*pen).stranger),
		thousandAtOnce(windowed, "BF.MADD", "with a window, "+usualBloom, (*pen).stranger),
	}
	for i := range rows {
		rows[i].goal = goal{}
	}
	return rows
}
