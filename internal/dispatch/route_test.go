package dispatch_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bitloom/bitloom/internal/base/hashslot"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// A clusterHost serves every slot but one, of which it has a replica.
type clusterHost struct {
	dispatch.NoHost
	foreign int
}

func (h *clusterHost) Conditions() dispatch.Conditions { return dispatch.Conditions{Router: h} }

func (h *clusterHost) Route(slot int, access dispatch.Access) error {
	if slot == h.foreign && access != dispatch.ReadsReplica {
		return command.Error("MOVED away")
	}
	return nil
}

func TestRequestsRunOnlyWhereTheirOneSlotIsServed(t *testing.T) {
	const crossSlot = "-CROSSSLOT Keys in request don't hash to the same slot"
	s, host := sessionOn(keyspace.Options{BySlot: true}), &clusterHost{foreign: hashslot.Of([]byte("far"))}
	s.SetHost(host, nil)
	run := func(lines string) string {
		var commands [][][]byte
		for line := range strings.SplitSeq(lines, ";") {
			commands = append(commands, bytes.Fields([]byte(line)))
		}
		s.Run(commands)
		return strings.ReplaceAll(strings.TrimSpace(string(s.Reply.Take())), "\r\n", ";")
	}
	assert.Equal(t, "+OK;-MOVED away;:1", run("SET a 1;SET {far}a 1;DBSIZE"))
	assert.Equal(t, crossSlot+";+OK", run("MSET a 1 b 2;MSET {a}1 1 {a}2 2"))
	assert.Equal(t, crossSlot, run("EXISTS"+strings.Repeat(" a", 2000)+" b"))
	assert.Equal(t, "+OK;+QUEUED;+QUEUED;"+crossSlot+";:0", run("MULTI;SET c 1;SET d 1;EXEC;EXISTS c"))
	assert.Equal(t, "+OK;-MOVED away;-EXECABORT Transaction discarded because of previous errors.", run("MULTI;GET far;EXEC"))

	run("MULTI;DEL a")
	host.foreign = hashslot.Of([]byte("a"))
	assert.Equal(t, "-MOVED away", run("EXEC"))

	s.ReadsReplicas = true
	assert.Equal(t, ":1;-MOVED away", run("EXISTS a;DEL a"))
}
