package bloom

import "encoding/binary"

var le = binary.LittleEndian

// A line is 96 cells of each generation of a [Windowed]:
//
//	12 × 5 bytes  a group: the same eight cells in each generation, newest first
//	4 bytes       the low bits of the quarter in which it was last written, which is that of its newest
//
// Each of an item's four probes picks a cell in a part of three groups. The count of quarters
// wraps only if a line goes unwritten for 34 years or more.
type line [LineLen]byte

// LineLen is the number of bytes in each line of a [Windowed].
const LineLen = 64

const (
	lineParts  = 4
	partGroups = 3
	partCells  = 8 * partGroups
	partLen    = partGroups * generations
	stampAt    = lineParts * partLen

	// A set of generations is a word with the low bit of a byte for each, as they lie in a group.
	everyAge uint64 = 0x0101010101
)

// age returns how many quarters ago l was last written, or at most so many that all has expired.
func (l *line) age(quarter uint32) uint32 { return min(quarter-le.Uint32(l[stampAt:]), generations) }

// scramble makes all the bits of a probe, whose leading ones chose its line, choose its cells.
// It is the last step of SplitMix64.
func scramble(probe uint64) uint64 {
	probe = (probe ^ probe>>30) * 0xbf58476d1ce4e5b9
	probe = (probe ^ probe>>27) * 0x94d049bb133111eb
	return probe ^ probe>>31
}

// cellOf returns the group and the bit that a scrambled probe picks in a part.
func cellOf(scrambled uint64, part uint) (group, bit uint) {
	cell := uint(uint16(scrambled>>(16*part))) * partCells >> 16
	return part*partLen + cell/8*generations, cell % 8
}

// holders returns the generations that have all of a probe's cells set, as of a quarter.
func (l *line) holders(probe uint64, quarter uint32) uint64 {
	held, scrambled := everyAge, scramble(probe)
	for part := range uint(lineParts) {
		group, bit := cellOf(scrambled, part)
		held &= l.group(group) >> bit
	}
	return held << (8 * l.age(quarter)) & everyAge
}

// add sets a probe's cells in the generation of a quarter, and returns their holders before that.
func (l *line) add(probe uint64, quarter uint32) uint64 {
	if age := l.age(quarter); age > 0 {
		l.shift(age)
		le.PutUint32(l[stampAt:], quarter)
	}
	held, scrambled := everyAge, scramble(probe)
	for part := range uint(lineParts) {
		group, bit := cellOf(scrambled, part)
		held &= l.group(group) >> bit
		l[group] |= 1 << bit
	}
	return held
}

// shift makes each generation so many quarters older.
func (l *line) shift(age uint32) {
	for group := uint(0); group < stampAt; group += generations {
		cells := l.group(group) << (8 * age % 64)
		le.PutUint32(l[group:], uint32(cells))
		l[group+4] = byte(cells >> 32)
	}
}

// group returns the bytes of the group at a position, and three that belong to what follows it.
func (l *line) group(position uint) uint64 { return le.Uint64(l[position:]) }
