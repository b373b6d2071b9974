package connections

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

const groupRead = "XREADGROUP GROUP g ann BLOCK 0 STREAMS s >"

func TestEveryReaderGetsANewEntryButOnlyOneConsumerOfAGroup(t *testing.T) {
	r := newWaitingRoom(t)
	r.expect("XADD s 1 a old; XGROUP CREATE s g $", "1-0", "OK")
	readers := []*client{r.waiter("XREAD BLOCK 0 STREAMS none s $ $"), r.waiter("XREAD BLOCK 0 STREAMS s 1")}
	later, first, second := r.waiter("XREAD BLOCK 0 STREAMS s 2"), r.waiter(groupRead), r.waiter("XREADGROUP GROUP g bob BLOCK 0 STREAMS s >")
	r.expect("XADD s 2 a b; XADD s 3 c d", "2-0", "3-0")
	for _, c := range append(readers, first) {
		c.hears("[[s [[2-0 [a b]]]]]")
	}
	later.hears("[[s [[3-0 [c d]]]]]")
	second.hears("[[s [[3-0 [c d]]]]]")
	r.expect("XPENDING s g; XREAD BLOCK 1 STREAMS s $", "[2 2-0 3-0 [[ann 1] [bob 1]]]", "nil")
}

func TestAConsumerIsToldWhenItsStreamOrGroupGoesButAReaderWaitsOn(t *testing.T) {
	r := newWaitingRoom(t)
	for ending, want := range map[string]string{
		"DEL s": "-NOGROUP…", "FLUSHALL": "-NOGROUP…", "SWAPDB 0 1": "-NOGROUP…", "RENAME s t": "-NOGROUP…", "PEXPIRE s 1": "-NOGROUP…",
		"XGROUP DESTROY s g": "-NOGROUP…", "SET s v": "-WRONGTYPE…",
	} {
		r.expect("FLUSHALL; XGROUP CREATE s g $ MKSTREAM", "OK", "OK")
		reader, consumer := r.waiter("XREAD BLOCK 0 STREAMS s $"), r.waiter(groupRead)
		r.awaitInfo("total_blocking_keys_on_nokey", "1")
		r.do(ending)
		consumer.hears(want)
		r.awaitInfo("total_blocking_keys_on_nokey", "0")
		r.do("DEL s")
		r.expect("XADD s 1 a b", "1-0")
		reader.hears("[[s [[1-0 [a b]]]]]")
	}
}

func TestAWaitingConsumerClaimsWhatIsGivenBackOrBecomesIdle(t *testing.T) {
	r := newWaitingRoom(t)
	r.expect("XADD s 1 a b; XGROUP CREATE s g 0; "+groupRead, "1-0", "OK", "[[s [[1-0 [a b]]]]]")
	patient := r.waiter("XREADGROUP GROUP g bob BLOCK 0 CLAIM 1000000 STREAMS s >")
	r.expect("XNACK s g FAIL IDS 1 1", "1")
	patient.hears("[[s [[1-0 [a b] …")
	r.expect("XREADGROUP GROUP g cat BLOCK 0 CLAIM 30 STREAMS s >", "[[s [[1-0 [a b] …")
	r.expect("XREADGROUP GROUP g dan BLOCK 1 CLAIM 1000000 STREAMS s >; XPENDING s g", "nil", "[1 1-0 1-0 [[cat 1]]]")
}

func TestAnIdempotentIDIsForgottenAfterItsDuration(t *testing.T) {
	r := newWaitingRoom(t)
	r.expect("XADD s 1 a b; XADD s 99999999999999 a b; XIDMPRECORD s p recent 99999999999999; XIDMPRECORD s q old 1", "1-0", "99999999999999-0", "OK", "OK")
	harness.Await(t, "the old producer to go", func() bool { return r.do("XINFO STREAM s").Elems[19].Text == "1" })
	r.expect("XADD s IDMP p recent * a b; XADD s IDMP q old * a b", "99999999999999-0", "99999999999999-1")
	assert.Contains(t, r.info()["db0"], "subexpiry=0")
}

func TestAStreamCommandWhoseArgumentsMultiplyIsRefused(t *testing.T) {
	c, long := embed(t, listen(t)).connect(), mebibyte[:1<<19]
	require.NoError(t, c.call("XGROUP CREATE s g 0 MKSTREAM").Err())
	for i := range 5000 {
		require.NoError(t, c.call("XADD s "+strconv.Itoa(i+1)+" a b").Err())
	}
	for i := range 300 {
		require.NoError(t, c.call("XGROUP CREATE s "+strconv.Itoa(i)+" 0").Err())
	}
	require.NoError(t, c.call("XREADGROUP GROUP 0 ann STREAMS s >").Err())
	for line, refusal := range map[string]string{
		"XREADGROUP GROUP g ann STREAMS s" + strings.Repeat(" s", 2000) + " >" + strings.Repeat(" 0", 2000): "OOM",
		"XREADGROUP GROUP 0 " + long + " CLAIM 0 STREAMS s >":                                               "OOM",
		"XAUTOCLAIM s 0 " + long + " 0 0 COUNT 5000":                                                        "OOM",
		"XCLAIM s 0 " + long + " 0" + numbered("", 5000, ""):                                                "OOM",
		"XDELEX s DELREF IDS 60000" + numbered("", 60_000, ""):                                              "too much work",
		"XACKDEL s 0 ACKED IDS 60000" + numbered("", 60_000, ""):                                            "too much work",
	} {
		require.ErrorContains(t, c.call(line).Err(), refusal, "%.40s", line)
	}
	c.expect("XLEN s; XPENDING s 0; XPENDING s g", "5000", "[5000 1-0 5000-0 [[ann 5000]]]", "[0 nil nil nil]")
}
