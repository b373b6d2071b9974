// Package collection holds hashes and sets. A set is a hash whose fields have no values.
//
// A small collection is one allocation without pointers, in the order in which Redis
// lists it: integers ascending, fields that expire by their deadlines, and the rest
// as they were added. One that outgrows its Limits moves to hash tables for good.
//
// The keyspace holds only that allocation or those tables, as an Object. A Collection
// is a handle on an Object, which a change may replace as append replaces a slice:
//
//	c := collection.New(collection.Hash)
//	c.Put(collection.Entry{Name: collection.Text(field), Value: value}, limits)
//	keep(c.Object())
//
// Methods that only read write nothing, so a clone may be read on another goroutine.
package collection

// A Kind is a type of collection, as TYPE names it.
type Kind uint8

// The kinds.
const (
	Hash Kind = iota
	Set
)

// An Entry is a field of a hash or a member of a set. One that came from a
// Collection aliases it, and is valid until that changes.
type Entry struct {
	Name   Name
	Value  []byte
	Expiry int64 // a positive time, or zero for none
}

// Limits say how large a collection may be and stay packed.
type Limits struct {
	Entries  int
	Length   int // of a name or a value
	Integers int // the entries of a set that has only integers
}

// A Collection is a hash or a set.
type Collection struct {
	packed packed // unless there is a large
	large  *large
}

// New returns an empty collection. It allocates nothing.
func New(kind Kind) Collection {
	if kind == Hash {
		return Collection{packed: empty[fields]}
	}
	return Collection{packed: empty[ints16]}
}

// Kind returns the type of c.
func (c *Collection) Kind() Kind {
	if c.large != nil {
		return c.large.kind
	}
	return c.packed.form().kind()
}

// Len returns the number of entries, whether or not they have expired.
func (c *Collection) Len() int {
	if c.large != nil {
		return c.large.len()
	}
	return c.packed.count()
}

// Find returns the value and expiry of an entry, whether or not it has expired.
func (c *Collection) Find(name Name) (value []byte, expiry int64, found bool) {
	if c.large != nil {
		return c.large.find(name)
	}
	at, found := c.packed.find(name)
	if !found || c.Kind() == Set {
		return nil, 0, found
	}
	e, _ := c.packed.entry(at)
	return e.Value, e.Expiry, true
}

// Has reports whether there is such an entry.
func (c *Collection) Has(name Name) bool {
	if c.large != nil {
		_, _, found := c.large.find(name)
		return found
	}
	_, found := c.packed.find(name)
	return found
}

// All yields every entry, whether or not it has expired. c must not change meanwhile.
func (c *Collection) All(yield func(Entry) bool) {
	if c.large != nil {
		c.large.all(yield)
	} else {
		c.packed.all(yield)
	}
}

// Names is All for a caller that needs no more than names. It is faster.
func (c *Collection) Names(yield func(Name) bool) {
	if c.large != nil {
		c.large.all(func(e Entry) bool { return yield(e.Name) })
	} else {
		c.packed.names(yield)
	}
}

// Scan visits about count entries from cursor, or all of a packed collection, and
// returns the next cursor or zero. An entry that stays throughout is visited once.
func (c *Collection) Scan(cursor uint64, count int, visit func(Entry)) uint64 {
	if c.large != nil {
		return c.large.scan(cursor, count, visit)
	}
	for e := range c.packed.all {
		visit(e)
	}
	return 0
}

// Expect chooses the form for count entries that are about to be put, as Redis does.
// It is optional. The example says whether an empty set should start with integers.
func (c *Collection) Expect(count int, example Name, limits Limits) {
	if c.large != nil {
		return
	}
	if c.Len() == 0 && c.Kind() == Set {
		if _, integer := example.integer(); !integer || count > limits.Integers {
			c.packed = empty[members]
		}
	}
	if count > limits.entries(c.packed.form()) {
		c.unpack()
	}
}

func (l Limits) entries(f form) int {
	if f.integers() {
		return min(l.Integers, maxPackedEntries)
	}
	return min(l.Entries, maxPackedEntries)
}

// Put copies e into c, and reports whether its name is new.
func (c *Collection) Put(e Entry, limits Limits) (added bool) { return c.put(&e, limits, nil) }

func (c *Collection) put(e *Entry, limits Limits, x *index) (added bool) {
	if c.large == nil {
		if added, fits := c.putPacked(e, limits, x); fits {
			return added
		}
		c.unpack()
	}
	return c.large.put(*e)
}

func (c *Collection) putPacked(e *Entry, limits Limits, x *index) (added, fits bool) {
	p := &c.packed
	p.allow(e.Expiry)
	at, found := 0, false
	if x.suits(*p) {
		at, found = x.find(*p, e.Name)
	} else {
		at, found = p.find(e.Name)
	}
	if found && c.Kind() == Set {
		return false, true
	}
	if p.form().integers() {
		if n, ok := e.Name.integer(); ok {
			if fits = p.count() < limits.entries(p.form()); fits {
				p.insertInteger(at, n)
			}
			return true, fits
		}
		if p.count() >= limits.entries(members) || p.longestInteger() > limits.Length {
			return true, false
		}
		*p = p.in(members)
	}
	length := max(e.Name.len(), len(e.Value))
	if length > limits.Length || len(*p)+2*length > maxPackedBytes || !found && p.count() >= limits.entries(p.form()) {
		return !found, false
	}
	old, end := Entry{}, len(*p)
	if found {
		old, end = p.entry(at)
	} else {
		at = end
	}
	if p.write(at, end, *e); e.Expiry != old.Expiry {
		p.place(at, e.Expiry)
	}
	return !found, true
}

// Remove deletes an entry, and reports whether it was there.
func (c *Collection) Remove(name Name) bool {
	if c.large != nil {
		return c.large.remove(name)
	}
	at, found := c.packed.find(name)
	if found {
		c.packed.remove(at)
	}
	return found
}

func (c *Collection) unpack() {
	l := &large{kind: c.Kind()}
	for e := range c.packed.all {
		l.put(e)
	}
	*c = Collection{large: l}
}
