package keyspace

import (
	"bytes"

	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/types/value"
)

// A lookup is where a command found its object. A pipeline tends to stay with one
// bitmap or filter, and finding it again would take as long as using it.
//
// It holds until an object is replaced, a key is deleted, Now moves on, or a command
// begins with Begin.
type lookup struct {
	table    *table.Table // nil if there is none
	key      Key
	entry    table.Entry
	object   value.Object
	editable bool // no snapshot shares the entry or the object
}

func (l *lookup) found(t *table.Table, key Key) bool {
	return l.table == t && l.key.hash == key.hash && bytes.Equal(l.key.Name, key.Name)
}

// forget leaves nothing that could keep a deleted value alive.
func (l *lookup) forget() {
	if l.table != nil {
		*l = lookup{}
	}
}
