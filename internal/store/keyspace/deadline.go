package keyspace

import "strconv"

// ExpireAt gives an existing key a deadline, or deletes it if that has passed. It
// announces the change and journals it in place of the command.
func (tx *Tx) ExpireAt(key Key, deadline int64) {
	if tx.Passed(deadline) {
		tx.DeleteAsDel(key)
		return
	}
	deadline = max(deadline, 1) // a replayed one may be long past, and zero means none
	tx.SetExpiry(key, deadline)
	tx.Changed(key, "expire")
	if tx.Journaling() {
		tx.Journal([]byte("PEXPIREAT"), key.Name, strconv.AppendInt(nil, deadline, 10))
	}
}

// Persist is ExpireAt for no deadline. It reports whether the key had one.
func (tx *Tx) Persist(key Key) bool {
	item, _ := tx.Get(key)
	if item.Expiry != 0 {
		tx.SetExpiry(key, 0)
		tx.Changed(key, "persist")
		tx.Journal([]byte("PERSIST"), key.Name)
	}
	return item.Expiry != 0
}
