//go:build redis || redisbloom

package differential

import "testing"

func TestStringsAgree(t *testing.T) {
	play(t, 1500, func(d *duel) { d.try(pick(d, stringCommand, stringCommand, stringCommand, keyCommand)(d)...) })
}

func stringCommand(d *duel) command {
	key := d.key()
	switch d.IntN(8) {
	case 0, 1:
		args := command{"SET", key, d.value()}
		for range d.IntN(4) {
			args = append(args, d.setOption()...)
		}
		return args
	case 2:
		return command{"APPEND", key, d.value()}
	case 3:
		return command{"SETRANGE", key, itoa(d.length()), d.value()}
	case 4, 5:
		return command{"GETRANGE", key, itoa(d.signed(d.length())), itoa(d.signed(d.length()))}
	case 6:
		return command{"STRLEN", key}
	}
	return command{"GET", key}
}

func (d *duel) setOption() []string {
	if d.oneIn(3) {
		unit := pick(d, deadlineUnits...)
		return []string{d.option(unit.setOption), d.deadline(unit)}
	}
	return []string{d.option("NX", "XX", "GET", "KEEPTTL")}
}

// length is mostly tiny, and otherwise next to a power of two, where representations change.
func (d *duel) length() int {
	if d.oneIn(4) {
		return 1<<d.between(4, 16) + d.between(-2, 2)
	}
	return d.IntN(12)
}

func (d *duel) value() string {
	if d.oneIn(5) {
		return itoa(d.between(-1000, 1000)) // Redis stores these as numbers
	}
	return d.bytes(d.length())
}

// signed sometimes counts an index from the end.
func (d *duel) signed(index int) int {
	if d.oneIn(3) {
		return -1 - index
	}
	return index
}
