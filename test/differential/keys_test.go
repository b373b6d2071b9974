//go:build redis || redisbloom

package differential

import "testing"

// farOff is the start of the year 3000, in Unix seconds. Deadlines given as spans end well before it.
const farOff = 32503680000

type deadlineUnit struct {
	command, setOption string
	perSecond          int
	absolute           bool
}

var deadlineUnits = []deadlineUnit{
	{"EXPIRE", "EX", 1, false},
	{"PEXPIRE", "PX", 1000, false},
	{"EXPIREAT", "EXAT", 1, true},
	{"PEXPIREAT", "PXAT", 1000, true},
}

func TestKeysAndDeadlinesAgree(t *testing.T) {
	play(t, 2000, func(d *duel) { d.try(pick(d, keyCommand, keyCommand, stringCommand, databaseCommand)(d)...) })
}

func keyCommand(d *duel) command {
	switch d.IntN(10) {
	case 0:
		return join(command{pick(d, "DEL", "UNLINK")}, d.repeat(1, 3, d.key))
	case 1:
		return join(command{"EXISTS"}, d.repeat(1, 5, d.key))
	case 2:
		return command{pick(d, "TYPE", "PERSIST"), d.key()}
	case 3, 4, 5:
		return command{pick(d, "TTL", "PTTL", "EXPIRETIME", "PEXPIRETIME"), d.key()}
	}
	unit := pick(d, deadlineUnits...)
	conditions := d.repeat(0, pick(d, 1, 1, 2), func() string { return d.option("NX", "XX", "GT", "LT") })
	return join(command{unit.command, d.key(), d.deadline(unit)}, conditions)
}

func databaseCommand(d *duel) command {
	switch d.IntN(30) {
	case 0:
		return join(command{pick(d, "FLUSHDB", "FLUSHDB", "FLUSHALL")}, d.maybe(d.option("SYNC", "ASYNC")))
	case 1, 2, 3:
		return command{"SELECT", pick(d, "0", "0", "1", "15", "16")}
	case 4, 5:
		return command{"HSET", d.key(), "field", "value"}
	}
	return pick(d, command{"DBSIZE"}, command{"KEYS", "*"})
}

// deadline is in the past or at least a day away. Absolute ones often tie, for GT and LT; spans come
// from so wide a range that the clock never decides which of two is later.
func (d *duel) deadline(unit deadlineUnit) string {
	const day = 24 * 60 * 60
	switch {
	case d.oneIn(10) && unit.absolute:
		return itoa(d.between(-2, 1000))
	case d.oneIn(10):
		return itoa(-d.IntN(3))
	case unit.absolute:
		return itoa((farOff+d.IntN(3))*unit.perSecond + pick(d, 0, 0, 499, 500)%unit.perSecond)
	}
	return itoa(d.between(day, 200*365*day) * unit.perSecond)
}
