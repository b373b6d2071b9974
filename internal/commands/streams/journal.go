package streams

import (
	"strconv"

	"github.com/bitloom/bitloom/internal/base/scratch"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/types/stream"
)

// A record is a command that is being put together for the journal.
type record struct {
	args [][]byte
	text []byte // of the arguments that were made for it
}

var records scratch.Pool[record]

func newRecord(words ...string) *record { return records.Get().words(words...) }

func (r *record) add(args ...[]byte) *record {
	r.args = append(r.args, args...)
	return r
}

// made adds the argument that has been appended to the text.
func (r *record) made(text []byte) *record {
	r.args, r.text = append(r.args, text[len(r.text):]), text
	return r
}

func (r *record) words(words ...string) *record {
	for _, word := range words {
		r.made(append(r.text, word...))
	}
	return r
}

func (r *record) id(id stream.ID) *record { return r.made(id.Append(r.text)) }
func (r *record) int(n int64) *record     { return r.made(strconv.AppendInt(r.text, n, 10)) }

// journal ends the record's life.
func (r *record) journal(c *command.Call) {
	const mostKept = 1024
	if c.Tx.Journal(r.args...); len(r.args) <= mostKept {
		clear(r.args)
		r.args, r.text = r.args[:0], r.text[:0]
		records.Put(r)
	}
}

// journalEffects lets effects journal what the command has done, to be replayed all or not at all.
func journalEffects(c *command.Call, effects func()) {
	if c.Tx.Journal(); c.Tx.Journaling() {
		c.Tx.Atomically(effects)
	}
}

// journal records a change to a group in commands that owe nothing to the clock, and that Redis 7.0 has.
func (ch *change) journal(c *command.Call) {
	if ch.created {
		newRecord("XGROUP", "CREATECONSUMER").add(ch.key.Name, ch.name, ch.consumerName).journal(c)
	}
	var claim *record
	for i, d := range ch.deliveries {
		switch {
		case d.gone && d.recorded:
			newRecord("XACK").add(ch.key.Name, ch.name).id(d.entry.ID).journal(c)
		case d.recorded:
			if claim == nil {
				claim = newRecord("XCLAIM").add(ch.key.Name, ch.name, ch.consumerName).int(0)
			}
			if claim.id(d.entry.ID); i+1 == len(ch.deliveries) || !ch.deliveries[i+1].like(&d) {
				claim.words("TIME").int(ch.time).words("RETRYCOUNT").int(d.count).words("FORCE", "JUSTID").journal(c)
				claim = nil
			}
		}
	}
	if ch.moved {
		newRecord("XGROUP", "SETID").add(ch.key.Name, ch.name).id(ch.lastID).words("ENTRIESREAD").int(ch.read).journal(c)
	}
}

// like reports whether one XCLAIM can record both deliveries.
func (d *delivery) like(other *delivery) bool { return d.recorded && !d.gone && d.count == other.count }
