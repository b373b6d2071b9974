package streams

import (
	"cmp"
	"encoding/binary"
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/stream"
)

// contentID returns the idempotent ID of IDMPAUTO. It is Redis's, so a producer's retry is still
// recognized after a move between the servers. The order of the pairs does not matter.
func contentID(pairs [][]byte) []byte {
	var sum, xor xxh3.Uint128
	le, hash, id := binary.LittleEndian, xxh3.New(), make([]byte, 0, 16)
	for i := 0; i < len(pairs); i += 2 {
		hash.Reset()
		for _, part := range [...][]byte{pairs[i], le.AppendUint64(id, uint64(len(pairs[i]))), pairs[i+1]} {
			_, _ = hash.Write(part) // a hash never fails
		}
		h := hash.Sum128()
		sum.Lo, sum.Hi, xor.Lo, xor.Hi = sum.Lo+h.Lo, sum.Hi+h.Hi, xor.Lo^h.Lo, xor.Hi^h.Hi
	}
	return le.AppendUint64(le.AppendUint64(id, sum.Lo^bits.RotateLeft64(xor.Hi, 1)), sum.Hi^bits.RotateLeft64(xor.Lo, 1))
}

// answerDuplicate reports whether the entry has been added before. Each server forgets by its own
// clock, so a replay goes by the ID: only an entry that was really added comes with a new one.
func (o *addition) answerDuplicate(c *command.Call, s *stream.Stream) bool {
	id, duplicate := s.Recall(o.producer, o.iid)
	if c.Replaying() {
		duplicate = s != none && (o.autoMillis || !s.LastID.Before(o.id))
	}
	if !duplicate {
		return false
	}
	s.CountDuplicate()
	if c.Tx.ChangedQuietly(o.key, keyspace.NoEvent); c.Tx.Journaling() {
		newRecord("XADD").add(o.key.Name).words("IDMP").add(o.producer, o.iid).id(cmp.Or(id, s.LastID)).add(o.pairs...).journal(c)
	}
	replyID(c.Reply, id)
	return true
}

func remember(c *command.Call, key keyspace.Key, s *stream.Stream, producer, iid []byte, id stream.ID) {
	s.Remember(producer, iid, id)
	c.Tx.ScheduleParts(key)
}

func xidmprecord(c *command.Call) error {
	key, producer, iid, id := c.Args.Key(), c.Args.Bytes(), c.Args.Bytes(), readID(&c.Args)
	if len(producer) == 0 {
		c.Args.Fail(command.Error("ERR producer ID must be non-empty"))
	} else if len(iid) == 0 {
		c.Args.Fail(command.Error("ERR idempotent ID must be non-empty"))
	}
	s, err := mustExist(editStream(c, key))
	earlier, known := s.Recall(producer, iid)
	switch {
	case err != nil:
		return err
	case c.Replaying(): // the entry may have been trimmed, and the writer may have forgotten the earlier one
	case !s.Has(id):
		return command.Error("ERR No such message in stream")
	case known && earlier != id:
		return command.Error("ERR IID already exists for this producer with a different stream ID")
	}
	if !known || earlier != id {
		if err := c.Tx.Reserve(len(producer) + len(iid)); err != nil {
			return err
		}
		remember(c, key, s, producer, iid, id)
		c.Tx.ChangedQuietly(key, keyspace.NoEvent)
	}
	c.Reply.OK()
	return nil
}

func xcfgset(c *command.Call) error {
	a, key := &c.Args, c.Args.Key()
	s, err := mustExist(editStream(c, key))
	if err != nil {
		return err
	}
	var given stream.Window
	readLimit := func(limit *int, word string, most int, unit string) {
		if *limit != 0 {
			a.Fail(command.Errorf("ERR %s specified multiple times", word))
		}
		if *limit = int(a.Int()); *limit < 1 || *limit > most {
			a.Fail(command.Errorf("ERR %s must be between 1 and %d %s", word, most, unit))
		}
	}
	if !a.More() {
		return command.Error("ERR At least one parameter must be specified")
	}
	for a.More() {
		switch {
		case option(a, "IDMP-DURATION"):
			readLimit(&given.Seconds, "IDMP-DURATION", stream.MaxWindow.Seconds, "seconds")
		case option(a, "IDMP-MAXSIZE"):
			readLimit(&given.Size, "IDMP-MAXSIZE", stream.MaxWindow.Size, "entries")
		default:
			a.Fail(command.ErrSyntax)
		}
	}
	if err := a.Done(); err != nil {
		return err
	}
	old := s.Window()
	if window := (stream.Window{Seconds: cmp.Or(given.Seconds, old.Seconds), Size: cmp.Or(given.Size, old.Size)}); window != old {
		s.SetWindow(window)
		c.Tx.ChangedQuietly(key, keyspace.NoEvent)
	}
	c.Reply.OK()
	return nil
}
