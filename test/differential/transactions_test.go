//go:build redis || redisbloom

package differential

import (
	"slices"
	"testing"
)

func TestTransactionsAgreeWhileAnotherConnectionWrites(t *testing.T) {
	play(t, 150, func(d *duel) {
		for range d.IntN(3) {
			d.try(join(command{"WATCH"}, d.repeat(1, 2, d.key))...)
		}
		d.interfere()
		if d.oneIn(8) {
			d.try(pick(d, controlCommand, anyCommand)(d)...)
		}
		d.send("MULTI")
		for range d.IntN(6) {
			d.try(anyCommand(d)...)
			if d.oneIn(20) {
				d.send(controlCommand(d)...)
			}
		}
		d.interfere()
		d.send(pick(d, "EXEC", "EXEC", "EXEC", "EXEC", "DISCARD"))
	})
}

func TestFamiliesAgreeOnSharedKeys(t *testing.T) {
	play(t, 2000, func(d *duel) { d.try(anyCommand(d)...) })
}

// interfere runs commands on the second connection, after all that the first has sent.
func (d *duel) interfere() {
	for range d.IntN(3) {
		d.flush()
		d.other.ask(anyCommand(d)...)
	}
}

func anyCommand(d *duel) command {
	if d.oneIn(20) {
		return command{pick(d, "PFADD", "PFCOUNT", "PFMERGE"), "visitors", pick(d, "visitors", "k0", "pages")}
	}
	return pick(d, stringCommand, stringCommand, keyCommand, databaseCommand, watchableBitmapCommand, watchableBitmapCommand)(d)
}

// When every write of a BITFIELD fails, Redis still creates or lengthens the key but trips no watch.
// Bitloom trips it, as for any other change.
func watchableBitmapCommand(d *duel) command {
	for {
		args := smallEdges.command(d)
		if !slices.Contains(args, "FAIL") && !slices.Contains(args, "fail") {
			return args
		}
	}
}

func controlCommand(d *duel) command {
	return pick(d, command{"MULTI"}, command{"EXEC"}, command{"DISCARD"}, command{"UNWATCH"},
		command{"WATCH", d.key()}, command{"NOSUCH", "argument"})
}
