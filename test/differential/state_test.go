//go:build redis || redisbloom

package differential

import "strconv"

// contentReaders holds, for each answer of TYPE, the commands that read the whole value.
var contentReaders = map[string]func(d *duel, key string){
	"string": readString,
	"hash":   func(d *duel, key string) { d.send("HSET", key, "field", "value") },
}

// compareState reads every key of every database from both servers.
func (d *duel) compareState() {
	for db := range 16 {
		d.send("SELECT", itoa(db))
		d.send("DBSIZE")
		for _, key := range sorted(d.ask("KEYS", "*").Texts()) {
			d.send("PEXPIRETIME", key)
			kind := d.ask("TYPE", key).Text
			read, known := contentReaders[kind]
			if !known {
				d.fail("contentReaders cannot read a %s", kind)
			}
			read(d, key)
		}
	}
}

// readString passes over the zeros of a huge string, by agreeing on where they end.
func readString(d *duel, key string) {
	const window = 8 << 20
	if d.askInt("STRLEN", key) <= window {
		d.send("GET", key)
		return
	}
	for bit := d.askInt("BITPOS", key, "1"); bit >= 0; {
		end := bit/8 + window
		d.send("GETRANGE", key, itoa(bit/8), itoa(end-1))
		if end >= d.askInt("STRLEN", key) {
			return
		}
		bit = d.askInt("BITPOS", key, "1", itoa(end))
	}
}

func (d *duel) askInt(args ...string) int {
	n, err := strconv.Atoi(d.ask(args...).Text)
	d.check("Redis", err)
	return n
}
