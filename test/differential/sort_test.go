//go:build redis || redisbloom

package differential

import "testing"

// Redis leaves the order of equal weights under BY with ALPHA open, so a transcript covers that.
func TestSortingAgrees(t *testing.T) {
	play(t, 1500, func(d *duel) {
		key, member := d.key(), itoa(d.between(-3, 12))
		switch d.IntN(12) {
		case 0, 1, 2:
			d.send(join(pick(d, command{"SADD", key}, command{"RPUSH", key}, command{"ZADD", key, itoa(d.IntN(4))}), command{member})...)
		case 3:
			d.send(pick(d, command{"DEL", key}, command{"DEL", key}, command{"SET", key, "v"},
				command{pick(d, "SADD", "LPUSH"), key, pick(d, "a", "", "1.0", "1e1", "-inf", "nan", "1_0", "1e999", "1e-999", "0x10")})...)
			if d.oneIn(3) {
				d.send(join(command{"RPUSH", key}, d.repeat(40, 150, func() string { return itoa(d.between(-3, 60)) }))...)
			}
		case 4:
			d.send("SET", "w:"+member, pick(d, "1", "2", "-0.5", "1e2", "3", "4", "0", ""))
		case 5:
			d.send(pick(d, command{"HSET", "w:" + member, "f", itoa(d.IntN(4))}, command{"DEL", "w:" + member})...)
		default:
			order := pick(d, command{}, command{"ALPHA"}, command{"BY", "w:*"}, command{"BY", "w:*->f"})
			store := d.maybe(d.maybe("STORE", d.key())...)
			if d.oneIn(4) && (store != nil || d.ask("TYPE", key).Text != "set") { // whose order is the server's own
				d.send(join(command{"SORT", key, "BY", "nosort"}, d.maybe("DESC"), d.maybe("LIMIT", itoa(d.IntN(3)), "2"), store)...)
			}
			d.try(join(command{pick(d, "SORT", "SORT_RO"), key}, order, d.maybe(pick(d, "ASC", "DESC")),
				d.maybe("LIMIT", itoa(d.between(-1, 4)), itoa(d.between(-1, 4))),
				d.maybe("GET", pick(d, "#", "w:*", "w:*->f", "w:*->", "plain")), d.maybe("GET", "#"), store)...)
		}
	})
}
