package streams

import (
	"cmp"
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
	s, wrongType := editStream(c, key)
	ids, policy, err := parseRemoval(&c.Args, s != none)
	if err = cmp.Or(wrongType, err); err != nil {
		return err
	}
	var deleted, acknowledged bool
	c.Reply.Array(len(ids))
	for _, text := range ids {
		id := checkedID(text)
		allowed, changed := s.PrepareRemoval(id, policy)
		switch acknowledged = acknowledged || changed; {
		case !allowed:
			c.Reply.Int(stillReferenced)
		case s.Delete(id):
			deleted = true
			c.Reply.Int(removed)
		default:
			c.Reply.Int(notFound)
		}
	}
	announceRemoval(c, key, deleted, acknowledged)
	return nil
}

func xackdel(c *command.Call) error {
	g, wrongType := editGroup(c, sourceKey(c), c.Args.Bytes())
	ids, policy, err := parseRemoval(&c.Args, g.Group != nil)
	if err = cmp.Or(wrongType, err); err != nil {
		return err
	}
	var deleted, acknowledged bool
	c.Reply.Array(len(ids))
	for _, text := range ids {
		id := checkedID(text)
		if g.Group == nil || !g.Ack(id) {
			c.Reply.Int(notFound)
			continue
		}
		acknowledged = true
		if allowed, _ := g.Stream.PrepareRemoval(id, policy); allowed {
			deleted = g.Stream.Delete(id) || deleted
			c.Reply.Int(removed)
		} else {
			c.Reply.Int(stillReferenced)
		}
	}
	announceRemoval(c, g.key, deleted, acknowledged)
	return nil
}
