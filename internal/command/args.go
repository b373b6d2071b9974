package command

import (
	"math"
	"slices"

	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// Args is a cursor over a command's arguments, starting after its name. It keeps
// its first error, so a handler reads them all and then checks once, with Done.
// Arguments alias the connection's buffer: copy what you keep.
type Args struct {
	all   [][]byte
	keys  []keyspace.Key // the next ones, which have been hashed
	store *keyspace.Store
	next  int
	err   error
}

// All returns every argument, the command's name first.
func (a *Args) All() [][]byte { return a.all }

// Len returns the number of arguments not yet read.
func (a *Args) Len() int { return len(a.all) - a.next }

// More reports whether arguments remain and there has been no error.
func (a *Args) More() bool { return a.err == nil && a.Len() > 0 }

// Fail records err, unless there has been an error already.
func (a *Args) Fail(err error) {
	if a.err == nil {
		a.err = err
	}
}

// Err returns the first error.
func (a *Args) Err() error { return a.err }

// Done returns the first error, or a syntax error if arguments remain.
func (a *Args) Done() error {
	if a.More() {
		return ErrSyntax
	}
	return a.err
}

// Bytes reads the next argument. If there is none, that is a syntax error.
func (a *Args) Bytes() []byte {
	if a.next >= len(a.all) {
		a.Fail(ErrSyntax)
		return nil
	}
	a.next++
	return a.all[a.next-1]
}

// Rest reads all the remaining arguments.
func (a *Args) Rest() [][]byte {
	rest := a.all[a.next:]
	a.next += len(rest)
	return rest
}

// Key reads a key, which the command's Keys must declare.
func (a *Args) Key() keyspace.Key {
	name := a.Bytes()
	if len(a.keys) == 0 || !a.keys[0].Is(name) {
		return a.store.Key(name)
	}
	key := a.keys[0]
	a.keys = a.keys[1:]
	return key
}

// Word reads the next argument only if it is word, in any letter case.
func (a *Args) Word(word string) bool {
	if a.Len() == 0 || !IsWord(a.all[a.next], word) {
		return false
	}
	a.next++
	return true
}

// Int reads an integer.
func (a *Args) Int() int64 { return a.IntIn(math.MinInt64, math.MaxInt64, ErrNotInteger) }

// IntIn reads an integer from least to most. Anything else is the error invalid.
func (a *Args) IntIn(least, most int64, invalid error) int64 {
	n, ok := resp.ParseInt(a.Bytes())
	if !ok || n < least || n > most {
		a.Fail(invalid)
		return 0
	}
	return n
}

// Count reads how many of something are wanted, which may be none.
func (a *Args) Count() int {
	return int(a.IntIn(0, math.MaxInt64, Error("ERR value is out of range, must be positive")))
}

// SignedCount reads a count whose sign means something, so it must have an opposite.
func (a *Args) SignedCount() int {
	n := a.Int()
	if n == math.MinInt64 {
		a.Fail(OutOfRange(-math.MaxInt64, math.MaxInt64))
	}
	return int(n)
}

// OutOfRange is the error for a number that must lie between two others.
func OutOfRange(least, most int64) error {
	return Errorf("ERR value is out of range, value must between %d and %d", least, most)
}

// BitOffset reads the offset of a bit in a string.
func (a *Args) BitOffset() uint32 { return uint32(a.IntIn(0, math.MaxUint32, ErrBitOffset)) }

// BitOffsets reads all the remaining arguments as such, into room if they fit.
func (a *Args) BitOffsets(room []uint32) []uint32 {
	rest := a.Rest()
	offsets := slices.Grow(room[:0], len(rest))[:len(rest)]
	for i, arg := range rest {
		n, ok := resp.ParseInt(arg)
		if offsets[i] = uint32(n); !ok || uint64(n) > math.MaxUint32 {
			a.Fail(ErrBitOffset)
			break
		}
	}
	return offsets
}

// Database reads the number of a database.
func (a *Args) Database() int {
	db := a.Int()
	if db != int64(int32(db)) {
		a.Fail(OutOfRange(math.MinInt32, math.MaxInt32))
	} else if db < 0 || db >= int64(a.store.Databases) {
		a.Fail(Error("ERR DB index is out of range"))
	}
	return int(db)
}
