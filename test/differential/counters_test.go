//go:build redis || redisbloom

package differential

import (
	"fmt"
	"testing"
)

func TestCountersAgree(t *testing.T) {
	play(t, 2500, func(d *duel) { d.try(pick(d, counterCommand, counterCommand, boundedIncrement, keyCommand)(d)...) })
}

func counterCommand(d *duel) command {
	switch key := d.key(); d.IntN(6) {
	case 0, 1:
		return command{"SET", key, pick(d, d.integer, d.integer, d.float)()}
	case 2:
		return command{pick(d, "INCR", "DECR", "GET"), key}
	case 3:
		return command{pick(d, "INCRBY", "DECRBY"), key, d.integer()}
	default:
		return command{"INCRBYFLOAT", key, d.float()}
	}
}

func boundedIncrement(d *duel) command {
	by, number := "BYINT", d.integer
	if d.oneIn(3) {
		by, number = "BYFLOAT", d.float
	}
	unit := pick(d, deadlineUnits...)
	options := [][]string{
		{d.option(by), number()}, {d.option("LBOUND"), number()}, {d.option("UBOUND"), number()},
		{d.option("SATURATE")}, {unit.setOption, d.deadline(unit)}, d.maybe(d.option("PERSIST", "ENX", "ENX", "SATURATE")),
	}
	args := command{"INCREX", d.key()}
	for _, i := range d.Perm(len(options)) {
		args = append(args, d.maybe(options[i]...)...)
	}
	return args
}

func (d *duel) integer() string {
	if d.oneIn(5) {
		return itoa(pick(d, 1<<63-1-d.IntN(20), -1<<63+d.IntN(20)))
	}
	return itoa(d.between(-20, 20))
}

func (d *duel) float() string {
	switch d.IntN(8) {
	case 0:
		return pick(d, "inf", "-Infinity", "nan", "1e4932", "-1.1e4932", "1.2e4932", "1e-4950", "1.8e-4951", "1.9e-4951",
			"0x1p-16446", "0x1.1p-16446", "0x1p16383", "1e999999999", "0e999999999", ".", "1.", "-.5", "1e", "0x", "0x.8", "1_0")
	case 1:
		return fmt.Sprintf("%#x.%xp%d", d.Uint64(), d.Uint32(), d.between(-130, 10))
	case 2:
		return fmt.Sprintf("%d.%de%d", d.Int64()-1<<62, d.Uint64(), d.between(-40, 10))
	case 3:
		return d.integer()
	}
	return fmt.Sprintf("%d.%d", d.between(-2000, 2000), d.IntN(1000))
}
