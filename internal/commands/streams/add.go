package streams

import (
	"bytes"
	"cmp"
	"math"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/stream"
)

const errIDTooSmall command.Error = "ERR The ID specified in XADD is equal or smaller than the target stream top item"

// An addition is what XADD is asked to do.
type addition struct {
	trimOptions
	key   keyspace.Key
	pairs [][]byte

	id                  stream.ID
	autoMillis, autoSeq bool
	onlyExisting        bool
	producer, iid       []byte // nil unless it is idempotent
}

func (o *addition) parse(c *command.Call) error {
	a := &c.Args
	o.key = a.Key()
	for more := true; more && a.More(); {
		more = o.readOption(c)
	}
	o.finish(c, false)
	switch o.pairs = a.Rest(); {
	case a.Err() != nil:
		return a.Err()
	case len(o.pairs) == 0 || len(o.pairs)%2 != 0:
		return c.ArityError()
	case !o.autoSeq && o.id == stream.ID{}:
		return command.Error("ERR The ID specified in XADD must be greater than 0-0")
	case o.producer != nil && o.iid == nil:
		o.iid = contentID(o.pairs)
	}
	return nil
}

// readOption returns false once it has read the ID, which comes last.
func (o *addition) readOption(c *command.Call) bool {
	switch a := &c.Args; {
	case a.Word("*"):
		o.autoMillis, o.autoSeq = true, true
		return false
	case o.read(a):
	case a.Word("NOMKSTREAM"):
		o.onlyExisting = true
	case option(a, "IDMPAUTO"):
		o.readProducer(a, "IDMPAUTO")
	case a.Len() > 2 && a.Word("IDMP"):
		o.readProducer(a, "IDMP")
		if o.iid = a.Bytes(); len(o.iid) == 0 {
			a.Fail(command.Error("ERR syntax error, IDMP requires a non-empty idempotent ID"))
		}
	default:
		text, autoSeq := bytes.CutSuffix(a.Bytes(), []byte("-*"))
		if o.id, o.autoSeq = idFrom(a, text, 0), autoSeq; autoSeq && bytes.Contains(text, []byte("-")) {
			a.Fail(errInvalidID)
		}
		if o.producer != nil && !c.Replaying() {
			a.Fail(command.Error("ERR syntax error, IDMP/IDMPAUTO can be used only with auto-generated IDs"))
		}
		return false
	}
	return true
}

func (o *addition) readProducer(a *command.Args, word string) {
	if o.producer != nil {
		a.Fail(command.Error("ERR syntax error, IDMP/IDMPAUTO specified multiple times"))
	}
	if o.producer = a.Bytes(); len(o.producer) == 0 {
		a.Fail(command.Errorf("ERR syntax error, %s requires a non-empty producer ID", word))
	}
}

// idAfter returns the ID of the new entry.
func (o *addition) idAfter(last stream.ID, now int64) (stream.ID, error) {
	id := o.id
	if o.autoMillis {
		id.Millis = uint64(now)
	}
	switch {
	case last == stream.MaxID:
		return id, command.Error("ERR The stream has exhausted the last possible ID, unable to add more items")
	case last.Before(id):
	case o.autoMillis, o.autoSeq && id.Millis == last.Millis && last.Seq < math.MaxUint64:
		id, _ = last.Next()
	default:
		return id, errIDTooSmall
	}
	return id, nil
}

func xadd(c *command.Call) error {
	var o addition
	if err := o.parse(c); err != nil {
		return err
	}
	s, err := editStream(c, o.key)
	switch {
	case err != nil:
		return err
	case s == none && o.onlyExisting:
		c.Reply.Null()
		return nil
	case o.producer != nil && o.answerDuplicate(c, s):
		return nil
	}
	id, err := o.idAfter(s.LastID, c.Tx.Now())
	if err != nil {
		return err
	}
	limits, err := o.reserve(c, s)
	if err != nil {
		return err
	}
	if s == none {
		s = newStream(c, o.key)
	}
	s.Add(id, o.pairs, limits)
	c.Tx.Changed(o.key, stream.Type.Event("xadd"))
	if o.producer != nil {
		remember(c, o.key, s, o.producer, o.iid, id)
	}
	o.trimAndJournal(c, s, id)
	replyID(c.Reply, id)
	return nil
}

// reserve asks for the entry's memory. A file gives a node back in one piece, so neither an
// entry nor a node may be longer than an element.
func (o *addition) reserve(c *command.Call, s *stream.Stream) (limits stream.NodeLimits, err error) {
	settings, longest := c.Settings(), c.Tx.Store().Budget.LongestElement()
	limits = stream.NodeLimits{Bytes: min(orAll(int64(settings.StreamNodeMaxBytes)), longest, stream.MaxEntrySize/2), Entries: settings.StreamNodeMaxEntries}
	switch size := stream.EntrySize(o.pairs); {
	case size > stream.MaxEntrySize || len(o.pairs) > stream.MaxEntrySize/16:
		return limits, command.Error("ERR Elements are too large to be stored")
	case size+len(o.pairs) > longest && !c.Replaying():
		return limits, command.Errorf("OOM a stream's entry may have at most %d bytes with this much memory", longest)
	}
	return limits, c.Tx.Reserve(s.Growth(o.pairs, limits) + len(o.producer) + len(o.iid))
}

func (o *addition) trimAndJournal(c *command.Call, s *stream.Stream, id stream.ID) {
	var removed int
	var reached stream.ID
	if o.wanted {
		if removed, reached = s.Trim(o.trim); removed > 0 {
			c.Tx.Notify(o.key, stream.Type.Event("xtrim"))
		}
	}
	if !c.Tx.Journaling() {
		return
	}
	if o.producer == nil {
		r := newRecord("XADD").add(o.key.Name)
		if removed > 0 {
			r.exactTrim(s, o.trim.Policy, reached)
		}
		r.id(id).add(o.pairs...).journal(c)
		return
	}
	// Given IDMP, a Redis that still remembered an earlier use of the idempotent ID would drop the entry.
	journalEffects(c, func() {
		newRecord("XADD").add(o.key.Name).id(id).add(o.pairs...).journal(c)
		newRecord("XIDMPRECORD").add(o.key.Name, o.producer, o.iid).id(id).journal(c)
		if removed > 0 {
			newRecord("XTRIM").add(o.key.Name).exactTrim(s, o.trim.Policy, reached).journal(c)
		}
	})
}

func xsetid(c *command.Call) error {
	a := &c.Args
	key, last, added, maxDeleted := a.Key(), readID(a), int64(stream.Unknown), stream.ID{}
	for a.More() {
		switch {
		case option(a, "ENTRIESADDED"):
			added = notNegative(a, command.Error("ERR entries_added must be positive"))
		case option(a, "MAXDELETEDID"):
			if maxDeleted = readID(a); last.Before(maxDeleted) {
				a.Fail(command.Error("ERR The ID specified in XSETID is smaller than the provided max_deleted_entry_id"))
			}
		default:
			a.Fail(command.ErrSyntax)
		}
	}
	s, err := mustExist(editStream(c, key))
	switch {
	case err != nil:
		return err
	case last.Before(s.MaxDeletedID):
		return command.Error("ERR The ID specified in XSETID is smaller than current max_deleted_entry_id")
	case last.Before(s.TopID()):
		return command.Error("ERR The ID specified in XSETID is smaller than the target stream top item")
	case added != stream.Unknown && added < int64(s.Len()):
		return command.Error("ERR The entries_added specified in XSETID is smaller than the target stream length")
	}
	if s.LastID = last; added != stream.Unknown {
		s.Added = added
	}
	s.MaxDeletedID = cmp.Or(maxDeleted, s.MaxDeletedID)
	c.Tx.ChangedQuietly(key, stream.Type.Event("xsetid"))
	c.Reply.OK()
	return nil
}
