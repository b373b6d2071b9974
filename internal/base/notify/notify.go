// Package notify names the events of keyspace notifications, and their classes.
package notify

import "strings"

// A Class is the letter of notify-keyspace-events that turns some events on.
type Class byte

// The classes.
const (
	Generic   Class = 'g'
	String    Class = '$'
	List      Class = 'l'
	Set       Class = 's'
	Hash      Class = 'h'
	SortedSet Class = 'z'
	Stream    Class = 't'
	Module    Class = 'd'
)

// ClassesOfA are the classes that the letter A stands for.
const ClassesOfA = "g$lshzxetda"

// In reports whether a value of notify-keyspace-events turns c on.
func (c Class) In(letters string) bool {
	has := func(letters string, c Class) bool { return strings.IndexByte(letters, byte(c)) >= 0 }
	return has(letters, c) || has(letters, 'A') && has(ClassesOfA, c)
}

// An Event is something that happened to a key. The zero Event is never published.
type Event struct {
	Name  string
	Class Class
}

// The events that can happen to a key of any type. A type's descriptor makes its own.
var (
	Del     = Event{"del", Generic}
	Expire  = Event{"expire", Generic}
	Persist = Event{"persist", Generic}
	Restore = Event{"restore", Generic}
	CopyTo  = Event{"copy_to", Generic}

	Expired     = Event{"expired", 'x'}
	Evicted     = Event{"evicted", 'e'}
	KeyMiss     = Event{"keymiss", 'm'}
	New         = Event{"new", 'n'}
	Overwritten = Event{"overwritten", 'o'}
	TypeChanged = Event{"type_changed", 'c'}
)
