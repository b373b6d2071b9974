package streams

import (
	"bytes"
	"cmp"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/types/stream"
)

// none is what a missing key reads as. It never changes.
var none = stream.New(stream.DefaultWindow)

// readStream returns none for a missing key. An error in the arguments so far comes first.
func readStream(c *command.Call, key keyspace.Key) (*stream.Stream, error) {
	return lookUp(c, key, keyspace.Read[*stream.Stream])
}

// editStream is readStream for a stream that may be changed, unless it is none.
func editStream(c *command.Call, key keyspace.Key) (*stream.Stream, error) {
	return lookUp(c, key, keyspace.Edit[*stream.Stream])
}

func lookUp(c *command.Call, key keyspace.Key, find func(*keyspace.Tx, keyspace.Key) (*stream.Stream, bool, error)) (*stream.Stream, error) {
	if err := c.Args.Err(); err != nil {
		return none, err
	}
	s, found, err := find(c.Tx, key)
	if !found {
		s = none
	}
	return s, err
}

// sourceKey reads the key of a write whose lookup Redis counts as a hit or a miss.
func sourceKey(c *command.Call) keyspace.Key {
	key := c.Args.Key()
	c.CountSource(key)
	return key
}

// mustExist turns none into an error.
func mustExist(s *stream.Stream, err error) (*stream.Stream, error) {
	if s == none && err == nil {
		err = command.ErrNoSuchKey
	}
	return s, err
}

func newStream(c *command.Call, key keyspace.Key) *stream.Stream {
	settings := c.Settings()
	s := stream.New(stream.Window{Seconds: settings.StreamIdmpDuration, Size: settings.StreamIdmpMaxSize})
	c.Tx.Put(key, keyspace.Item{Object: s})
	return s
}

// A group is one that a command may change. Its Group is nil if there is no such key or group.
type group struct {
	stream.GroupEditor
	key  keyspace.Key
	name []byte
}

func editGroup(c *command.Call, key keyspace.Key, name []byte) (group, error) {
	s, err := editStream(c, key)
	return group{s.EditGroup(name), key, name}, err
}

// requireGroup is editGroup for one that must exist.
func requireGroup(c *command.Call, key keyspace.Key, name []byte) (group, error) {
	g, err := editGroup(c, key, name)
	if g.Group == nil {
		return g, cmp.Or(err, errNoKeyOrGroup(key, name, ""))
	}
	return g, nil
}

func errNoKeyOrGroup(key keyspace.Key, name []byte, where string) error {
	return command.Errorf("NOGROUP No such key '%s' or consumer group '%s'%s", quoted(key.Name), quoted(name), where)
}

func errNoGroup(key keyspace.Key, name []byte) error {
	return command.Errorf("NOGROUP No such consumer group '%s' for key name '%s'", quoted(name), quoted(key.Name))
}

// quoted returns as much of a name as an error shows.
func quoted(name []byte) []byte {
	const longest = 4 << 10
	name, _, _ = bytes.Cut(name[:min(len(name), longest)], []byte{0})
	return name
}

// askForDeliveries asks for the memory of so many more pending entries, and of a consumer. Consumers
// may go past maxmemory, as in Redis, because it is their work that lets a full stream be trimmed.
// The journal may need so many bytes for names, except in a replay, where one record stays one.
func askForDeliveries(c *command.Call, count int, consumer []byte, names int) error {
	if c.Replaying() {
		names = 0
	} else if len(consumer) > c.Tx.Store().Budget.LongestElement() {
		return memory.ErrFull
	}
	return c.Tx.Ask(memory.Transaction, count*stream.PendingCost+stream.NameCost+len(consumer)+names)
}

// namesLen returns the bytes that the journal may repeat for each entry that is delivered again.
func namesLen(key keyspace.Key, group, consumer []byte) int {
	return len(key.Name) + len(group) + len(consumer)
}
