//go:build redis

package tools

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bitloom/bitloom/test/harness"
)

func TestVerifyComparesBitloomWithRedis(t *testing.T) {
	t.Parallel()
	couple{deskOf(t, harness.Redis(t)), newDesk(t)}.findsOnlyWhatIsPlanted(corePlants)
}

func TestVerifyReportsATypeThatItCannotCompare(t *testing.T) {
	t.Parallel()
	c := couple{deskOf(t, harness.Redis(t)), deskOf(t, harness.Redis(t))}
	c.both("ARSET events 0 v")
	c.finds(`unchecked db0 "events": the type array cannot be compared`)
}

func TestVerifyTakesAServerWithoutFieldExpiryToHaveNone(t *testing.T) {
	t.Parallel()
	c := couple{deskOf(t, harness.Redis(t, "--rename-command", "hpexpiretime", "")), newDesk(t)}
	c.both("HSET plain f v\nHSET timed f v")
	c.b.script("HPEXPIREAT timed 4102444800000 FIELDS 1 f")
	c.finds(`different db0 "timed": field "f" expires never on A and at 2100-01-01T00:00:00.000Z on B`)
}

func TestVerifyDoesNotTakeAReplicasLagForADifference(t *testing.T) {
	t.Parallel()
	c := couple{deskOf(t, harness.Redis(t, "--repl-diskless-sync-delay", "0")), deskOf(t, harness.Redis(t))}
	c.b.script("REPLICAOF " + strings.Replace(c.a.addr, ":", " ", 1))
	c.b.AwaitInfo("master_link_status", "up")
	c.b.script("CONFIG SET masterauth wrong\nCLIENT KILL TYPE master")
	c.a.script("SET late v")
	for _, pause := range []string{"0", "200ms"} {
		findings, _ := c.verify("--wait", "200ms", "--pause", pause)
		assert.Equal(t, []string{`unsettled db0 "late": the replica has not caught up`}, findings)
	}
}

func TestVerifyFindsALostWriteInABusyCounterByPausingThePrimary(t *testing.T) {
	t.Parallel()
	c := couple{deskOf(t, harness.Redis(t, "--replica-read-only", "no")), newDesk(t)}
	c.a.script("REPLICAOF " + strings.Replace(c.b.addr, ":", " ", 1))
	c.a.AwaitInfo("master_link_status", "up")
	c.b.script("MSET sound 0 lossy 0\nWAIT 1 0")
	c.a.script("DECRBY lossy 1000000000")
	keepWriting(t, func(int) string { return "INCR sound\nINCR lossy" }, c.b)
	findings, _ := c.verify("--wait", "300ms", "--pause", "1s")
	assert.Equal(t, []string{`different db0 "lossy": the value differs`}, findings)
}
