package harness

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
)

// CountingCommands has every command that BM.ACROSS takes but EXISTS, over the keys that PartedData writes.
var CountingCommands = []string{
	"BITCOUNT a:{*}",
	"BM.COUNT (1|2)-3 a:{*} b:{*} c:{*}",
	"BM.RETENTION a:{*} b:{*} none:{*} c:{*}",
	"BM.FREQUENCY a:{*} b:{*} c:{*}",
	"BM.SERIES 3 a:{*} b:{*} c:{*} WINDOW 2 FILTER c:{*}",
	"BM.LIFECYCLE 3 a:{*} b:{*} c:{*} SPLIT 2 a:{*} b:{*}",
	"BM.COHORTS 3 a:{*} b:{*} c:{*} FROM 3 c:{*} a:{*} b:{*} ORLATER",
	"BM.FUNNEL 2 4 a:{*} b:{*} c:{*} a:{*} WINDOW 2",
	"PFCOUNT visitors:{*}",
	"PFCOUNT visitors:{*} buyers:{*} none:{*}",
}

// PartedData returns writes that store the same people twice: divided into parts, and whole under the tag {all}.
// Part 1 stays empty, and a visitor may be in several parts.
func PartedData(r *rand.Rand, parts int) (writes [][]string) {
	for part := range parts {
		if part == 1 {
			continue
		}
		for _, name := range []string{"a", "b", "c", "visitors", "buyers"} {
			verb, stride, shift := "BM.ADD", parts, part
			if len(name) > 1 {
				verb, stride, shift = "PFADD", 1, 0
			}
			one, whole := []string{verb, fmt.Sprintf("%s:{%d}", name, part)}, []string{verb, name + ":{all}"}
			for range 1 + r.IntN(200) {
				id := r.IntN(400)
				one, whole = append(one, strconv.Itoa(id)), append(whole, strconv.Itoa(id*stride+shift))
			}
			writes = append(writes, one, whole)
		}
	}
	return writes
}

// Across returns a line as a command over some parts.
func Across(parts int, line string) []string {
	return strings.Fields(fmt.Sprintf("BM.ACROSS 0 %d %s", parts-1, line))
}

// Whole returns a line as a command over the undivided keys of PartedData.
func Whole(line string) []string { return strings.Fields(strings.ReplaceAll(line, "{*}", "{all}")) }
