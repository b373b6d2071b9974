package keyspace

// Load stores a key from a file, with no event and no journal entry, and reports
// whether it was new.
func (tx *Tx) Load(key Key, item Item) bool {
	t := tx.table(key)
	before := t.Len()
	tx.put(key, item)
	tx.End(nil)
	return t.Len() > before
}
