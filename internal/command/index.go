package command

import (
	"encoding/binary"
	"strings"
)

// A nameIndex finds the usual commands in a few instructions: those with no subcommands, whose
// names are short and spelled in one case. It is a hash table with linear probing.
type nameIndex [1 << indexBits]struct {
	packed  packedName
	command *Command
}

const indexBits = 11

// A packedName holds the first and last bytes of a name, which overlap unless it has the greatest length.
type packedName struct {
	first, last uint64
	length      int
}

func pack(name []byte) (p packedName) {
	le := binary.LittleEndian
	switch n := len(name); {
	case n > 16 || n < 2:
		return packedName{}
	case n >= 8:
		return packedName{le.Uint64(name), le.Uint64(name[n-8:]), n}
	case n >= 4:
		return packedName{uint64(le.Uint32(name)), uint64(le.Uint32(name[n-4:])), n}
	default:
		return packedName{uint64(le.Uint16(name)), uint64(le.Uint16(name[n-2:])), n}
	}
}

// slot returns where p is, or would go.
func (x *nameIndex) slot(p packedName) uint64 {
	const multiplier = 0x9e3779b97f4a7c15
	i := (p.first*multiplier + p.last) * multiplier >> (64 - indexBits)
	for x[i].packed != p && x[i].command != nil {
		i = (i + 1) % uint64(len(x))
	}
	return i
}

func (x *nameIndex) find(name []byte) *Command { return x[x.slot(pack(name))].command }

func (x *nameIndex) fill(byName map[string]*Command) {
	clear(x[:])
	for name, c := range byName {
		for _, spelling := range []string{name, strings.ToUpper(name)} {
			if p := pack([]byte(spelling)); p.length > 0 && c.subcommands == nil && IsWord([]byte(spelling), name) {
				slot := &x[x.slot(p)]
				slot.packed, slot.command = p, c
			}
		}
	}
}
