package keyspace

import (
	"strconv"

	"github.com/bitloom/bitloom/internal/base/notify"
)

const (
	// repackAfter is how many milliseconds after its last write a bitmap counts as quiet.
	repackAfter = 10_000
	// partsPerSweep is the number of expired parts of values after which a sweep lets go of its shard.
	partsPerSweep = 1024
	// replicaRecheck is how many milliseconds a replica, which may be promoted, waits
	// before it looks again at keys and fields that are not its to delete.
	replicaRecheck = 1000
)

func (tx *Tx) expired(expiry int64) bool {
	return expiry != 0 && tx.Mode != Replay && tx.Now() > expiry
}

func (tx *Tx) expire(key Key) {
	if tx.Leads() {
		tx.delete(key)
		tx.pending.Expired++
		tx.record([]byte("DEL"), key.Name)
		tx.announce(key, notify.Expired)
	}
}

// Passed reports whether giving a key this deadline must delete it instead.
func (tx *Tx) Passed(deadline int64) bool { return tx.Leads() && deadline <= tx.Now() }

// SetExpiry changes the expiry of an existing key; zero removes it. Call Changed next.
func (tx *Tx) SetExpiry(key Key, expiry int64) {
	t, e, _ := tx.find(key)
	before := measureOf(t)
	if tx.store.policy.Load().rank != byLastChange && t.ChangeExpiry(e, key.hash, expiry) {
		tx.account(before)
		return
	}
	item := e.Item()
	item.Expiry = expiry
	tx.put(key, item)
}

// ExpireAt gives an existing key a deadline, or deletes it if that has passed. It
// announces the change and journals it in place of the command.
func (tx *Tx) ExpireAt(key Key, deadline int64) {
	if tx.Passed(deadline) {
		tx.DeleteAsDel(key)
		return
	}
	deadline = max(deadline, 1) // a replayed one may be long past, and zero means none
	tx.SetExpiry(key, deadline)
	tx.Changed(key, notify.Expire)
	if tx.Journaling() {
		tx.Journal([]byte("PEXPIREAT"), key.Name, strconv.AppendInt(make([]byte, 0, 20), deadline, 10))
	}
}

// Persist is ExpireAt for no deadline. It reports whether the key had one.
func (tx *Tx) Persist(key Key) bool {
	item, _ := tx.Get(key)
	if item.Expiry != 0 {
		tx.SetExpiry(key, 0)
		tx.Changed(key, notify.Persist)
		tx.Journal([]byte("PERSIST"), key.Name)
	}
	return item.Expiry != 0
}

// Sweep does a short step of the background work that is due in a shard: it deletes
// expired keys and fields, and repacks quiet bitmaps. It reports whether there may
// be more. The Tx must hold no shard.
func (l *Locker) Sweep(shard int) (more bool) {
	l.withShard(shard, func() {
		for db := 0; db < l.store.Databases && !more; db++ {
			l.DB = db
			more = l.sweepTable(shard)
		}
	})
	return more
}

func (tx *Tx) sweepTable(shard int) bool {
	t := &tx.shard(shard).tables[tx.DB]
	if t.Len() == 0 {
		t.ClearIfEmpty()
		return false
	}
	before := measureOf(t)
	var names [][]byte
	if tx.Leads() {
		names = t.Overdue(tx.Now(), nil)
	} else {
		names = t.Scheduled(tx.Now(), tx.Now()+replicaRecheck)
	}
	tx.account(before)
	quota := partsPerSweep
	for _, name := range names {
		tx.maintain(tx.store.Key(name), &quota)
		tx.locker.End(nil)
	}
	return len(names) > 0
}

// maintain looks at a key whose time has come. The lookup alone deletes an expired key
// and turns a Lazy into its result.
func (tx *Tx) maintain(key Key, partQuota *int) {
	if lazy := tx.Unfinished(key); lazy != nil {
		t := tx.table(key)
		if e := t.Find(key.Name, key.hash); !tx.expired(e.Expiry()) {
			tx.schedule(t, e, tx.Now())
			return
		}
	}
	t, e, object := tx.find(key)
	if object == nil {
		return
	}
	upkeep := object.Type()
	if isPackable(object) {
		if e, own := tx.edit(t, e, key); !tx.roomToPack(own) {
			tx.schedule(t, e, tx.Now()+repackAfter)
		} else if upkeep.Packing.Step(own) {
			tx.schedule(t, e, tx.Now()-1)
		}
	}
	if upkeep.Expiry != nil {
		if *partQuota > 0 {
			*partQuota -= tx.expireParts(key)
		}
		tx.ScheduleParts(key)
	}
}
