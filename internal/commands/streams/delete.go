package streams

import (
	"math"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/stream"
)

func xdel(c *command.Call) error {
	key, ids := c.Args.Key(), c.Args.Rest()
	s, err := editStream(c, key)
	if s != none {
		err = checkIDs(&c.Args, ids)
	}
	if err != nil {
		return err
	}
	deleted := 0
	for _, text := range ids {
		if s.Delete(checkedID(text)) {
			deleted++
		}
	}
	announceRemoval(c, key, deleted > 0, false)
	c.Reply.Int(deleted)
	return nil
}

func announceRemoval(c *command.Call, key keyspace.Key, deleted, acknowledged bool) {
	if deleted {
		c.Tx.Changed(key, stream.Type.Event("xdel"))
	} else if acknowledged {
		c.Tx.ChangedQuietly(key, keyspace.NoEvent)
	}
}

// What XDELEX and XACKDEL reply for each ID.
const (
	notFound        = -1
	removed         = 1
	stillReferenced = 2
)

// parseRemoval reads the options of XDELEX or XACKDEL. As in Redis, the IDs are checked only if there is a target.
func parseRemoval(a *command.Args, hasTarget bool) (ids [][]byte, _ stream.Policy, _ error) {
	var o policyOption
	for a.More() {
		switch {
		case o.read(a):
		case option(a, "IDS"):
			ids = countedIDs(a, math.MaxInt64, command.Error("ERR Number of IDs must be a positive integer"),
				command.Error("ERR The `numids` parameter must match the number of arguments"))
		default:
			a.Fail(command.ErrSyntax)
		}
	}
	if ids == nil {
		a.Fail(command.Error("ERR IDS option is required"))
	}
	if hasTarget {
		return ids, o.policy, checkIDs(a, ids)
	}
	return ids, o.policy, a.Err()
}

func xdelex(c *command.Call) error {
	key := c.Args.Key()
	s, err := editStream(c, key)
	if err != nil {
		return err
	}
	return removeEach(c, key, s, s != none, func(id stream.ID, policy stream.Policy) removal {
		allowed, acknowledged := s.PrepareRemoval(id, policy)
		switch {
		case !allowed:
			return removal{reply: stillReferenced}
		case s.Delete(id):
			return removal{reply: removed, deleted: true}
		}
		return removal{reply: notFound, acknowledged: acknowledged}
	})
}

func xackdel(c *command.Call) error {
	g, err := editGroup(c, sourceKey(c), c.Args.Bytes())
	if err != nil {
		return err
	}
	return removeEach(c, g.key, g.Stream, g.Group != nil, func(id stream.ID, policy stream.Policy) removal {
		if g.Group == nil || !g.Ack(id) {
			return removal{reply: notFound}
		}
		if allowed, _ := g.Stream.PrepareRemoval(id, policy); !allowed {
			return removal{reply: stillReferenced, acknowledged: true}
		}
		return removal{reply: removed, deleted: g.Stream.Delete(id), acknowledged: true}
	})
}

// A removal is what has become of one ID.
type removal struct {
	reply                 int
	deleted, acknowledged bool
}

func removeEach(c *command.Call, key keyspace.Key, s *stream.Stream, hasTarget bool, remove func(stream.ID, stream.Policy) removal) error {
	ids, policy, err := parseRemoval(&c.Args, hasTarget)
	if err == nil && policy != stream.KeepRefs {
		const usualGroups = 256
		err = c.LimitWork(len(ids)*s.GroupCount(), len(ids)*usualGroups, "name fewer IDs at a time")
	}
	if err != nil {
		return err
	}
	var deleted, acknowledged bool
	c.Reply.Array(len(ids))
	for _, text := range ids {
		r := remove(checkedID(text), policy)
		deleted, acknowledged = deleted || r.deleted, acknowledged || r.acknowledged
		c.Reply.Int(r.reply)
	}
	announceRemoval(c, key, deleted, acknowledged)
	return nil
}
