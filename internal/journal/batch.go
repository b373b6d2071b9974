package journal

import (
	"strconv"

	"github.com/bitloom/bitloom/internal/resp"
)

const noDatabase = -1

// A Batch is the writes of a short run of commands. The zero value is empty.
type Batch struct {
	commands        []byte
	messages        []span // the commands that are for replicas only
	firstDB, lastDB int
}

type span struct{ from, to int }

// Empty reports whether there is nothing to append.
func (b *Batch) Empty() bool { return len(b.commands) == 0 }

// Len returns the size of the commands, in bytes.
func (b *Batch) Len() int { return len(b.commands) }

// Add records a command that ran in the given database.
func (b *Batch) Add(db int, args ...[]byte) {
	b.selectDB(db)
	b.commands = resp.AppendCommand(b.commands, args...)
}

// AddMessage is Add for a command that changes no data, which the log leaves out.
func (b *Batch) AddMessage(db int, args ...[]byte) {
	b.selectDB(db)
	from := len(b.commands)
	b.commands = resp.AppendCommand(b.commands, args...)
	b.messages = append(b.messages, span{from, len(b.commands)})
}

func (b *Batch) selectDB(db int) {
	if b.Empty() {
		b.firstDB = db
	} else if db != b.lastDB {
		b.commands = appendSelect(b.commands, db)
	}
	b.lastDB = db
}

// Reset empties the batch.
func (b *Batch) Reset() { b.commands, b.messages = emptied(b.commands), b.messages[:0] }

func (b *Batch) appendWrites(dst []byte) []byte {
	from := 0
	for _, message := range b.messages {
		dst, from = append(dst, b.commands[from:message.from]...), message.to
	}
	return append(dst, b.commands[from:]...)
}

func appendSelect(dst []byte, db int) []byte {
	var digits [20]byte
	return resp.AppendCommand(dst, []byte("SELECT"), strconv.AppendInt(digits[:0], int64(db), 10))
}
