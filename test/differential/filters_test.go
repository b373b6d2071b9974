//go:build redisbloom

package differential

import "github.com/bitloom/bitloom/test/harness"

// A filterFamily is the prefix of its commands.
type filterFamily string

const (
	bloom  filterFamily = "BF."
	cuckoo filterFamily = "CF."
)

func init() {
	contentReaders["MBbloom--"] = bloom.read
	contentReaders["MBbloomCF"] = cuckoo.read
	looseRules["BF.INFO"] = sameButForSize
	looseRules["CF.INFO"] = sameButForSize
}

func (f filterFamily) name(verb string) string { return string(f) + verb }

func (f filterFamily) read(d *duel, key string) {
	d.send(f.name("DEBUG"), key)
	d.send(f.name("INFO"), key)
	for cursor := "0"; ; {
		chunk := d.ask(f.name("SCANDUMP"), key, cursor)
		if chunk.Err() != nil || chunk.Elems[0].Text == "0" {
			return
		}
		cursor = chunk.Elems[0].Text
	}
}

// swap gives each server the other's dump of a filter, under a new name.
func (f filterFamily) swap(d *duel, from, to string) {
	ours, theirs := f.dump(d, d.ours, from), f.dump(d, d.theirs, from)
	d.send("DEL", to)
	load := func(server *harness.Conn, chunks [][]string) {
		for _, chunk := range chunks {
			d.check(f.name("LOADCHUNK"), d.askOne(server, join(command{f.name("LOADCHUNK"), to}, chunk)...).Err())
		}
	}
	load(d.ours, theirs)
	load(d.theirs, ours)
	f.read(d, to)
}

// dump returns each chunk's cursor and bytes, and none if the key holds no such filter.
func (f filterFamily) dump(d *duel, server *harness.Conn, key string) (chunks [][]string) {
	for cursor := "0"; ; {
		chunk := d.askOne(server, f.name("SCANDUMP"), key, cursor).Texts()
		if len(chunk) == 0 || chunk[0] == "0" {
			return chunks
		}
		chunks, cursor = append(chunks, chunk), chunk[0]
	}
}

func (d *duel) item() string { return d.member(300) }

// sameButForSize ignores the figure that is each server's own memory use.
func sameButForSize(ours, theirs harness.Reply) bool {
	if !sameShape(ours, theirs) {
		return false
	}
	for i, elem := range theirs.Elems {
		isSize := i > 0 && theirs.Elems[i-1].Text == "Size" && ours.Elems[i].Kind() == ':'
		if !isSize && ours.Elems[i].Raw != elem.Raw {
			return false
		}
	}
	return true
}
