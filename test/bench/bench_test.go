package main

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func TestRepliesAreCountedWhereverTheStreamIsCut(t *testing.T) {
	replies := []string{
		":1\r\n", "+OK\r\n", "$-1\r\n", "*-1\r\n", "*0\r\n", "$0\r\n\r\n",
		"*2\r\n*1\r\n:-7\r\n$1\r\nx\r\n", "$10\r\n\r\n-ERR\r\n*9\r\n",
	}
	stream := []byte(strings.Join(replies, ""))
	whole := tally{owed: len(replies)}
	require.NoError(t, whole.feed(stream))
	for size := 1; size <= len(stream); size++ {
		cut := tally{owed: len(replies)}
		for piece := range slices.Chunk(stream, size) {
			require.False(t, cut.settled(), "pieces of %d", size)
			require.NoError(t, cut.feed(piece))
		}
		assert.True(t, cut.settled(), "pieces of %d", size)
		assert.Equal(t, whole.digest, cut.digest)
	}
}

func TestBadRepliesAreRefused(t *testing.T) {
	for stream, message := range map[string]string{
		"-ERR no\r\n":             "error reply: ERR no",
		"*2\r\n:1\r\n-ERR in\r\n": "error reply: ERR in",
		":1\r\n:1\r\n":            "surplus reply",
		"$x\r\n":                  "malformed reply",
		"?1\r\n":                  "malformed reply",
		"\n":                      "malformed reply",
	} {
		assert.ErrorContains(t, (&tally{owed: 1}).feed([]byte(stream)), message)
	}
}

// listen hands each connection to answer, and returns the address.
func listen(tb testing.TB, answer func(net.Conn)) string {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	tb.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				answer(conn)
			}()
		}
	}()
	return listener.Addr().String()
}

// serve answers each command with what reply makes of its last argument, and hangs up on "".
func serve(t *testing.T, reply func(arg string) string) string {
	t.Helper()
	return listen(t, func(conn net.Conn) {
		for in := bufio.NewReader(conn); ; {
			command, err := harness.ReadReply(in)
			if err != nil {
				return
			}
			if n, _ := conn.Write([]byte(reply(command.Elems[len(command.Elems)-1].Text))); n == 0 {
				return
			}
		}
	})
}

func echo(arg string) string { return "+" + arg + "\r\n" }

// echoExcept gives another reply to one command out of numbered's thousand.
func echoExcept(reply string) func(string) string {
	return func(arg string) string {
		if arg == "617" {
			return reply
		}
		return echo(arg)
	}
}

var numbered = load{ops: 1000, conns: 4, depth: 16, op: func(p *pen) { p.send("ECHO", p.index) }}

func TestOneWrongReplyInAThousandIsADisagreement(t *testing.T) {
	work := numbered.encode(0)
	resultOf := func(name string, reply func(string) string) *result {
		rec, err := play(serve(t, reply), work)
		require.NoError(t, err)
		assert.Len(t, rec.latencies, 4*16)
		r := &result{name: name}
		r.noteRound(work, rec)
		return r
	}
	ours, right, wrong := resultOf("A", echo), resultOf("B", echo), resultOf("C", echoExcept("+618\r\n"))
	require.NoError(t, agree([]*result{ours, right}))
	require.EqualError(t, agree([]*result{ours, right, wrong}), "A and C disagree on the replies to round 1")
}

func TestNoAnswersAreNotAnAgreement(t *testing.T) {
	require.Error(t, agree([]*result{{}, {}}))
	require.Error(t, agree([]*result{{answers: []answer{{}}}, {}}))
}

func TestAnErrorReplyOrAHangUpFailsTheRun(t *testing.T) {
	_, err := play(serve(t, echoExcept("-ERR no\r\n")), numbered.encode(0))
	require.EqualError(t, err, "error reply: ERR no")
	_, err = play(serve(t, echoExcept("")), numbered.encode(0))
	require.Error(t, err)
}

func TestABatchLargerThanTheSocketBuffersCompletes(t *testing.T) {
	value := strings.Repeat("x", 1<<20)
	rec, err := play(serve(t, echo), each(16, func(p *pen) { p.send("ECHO", value) }).encode(0))
	require.NoError(t, err)
	assert.Len(t, rec.latencies, 1)
}

func TestScriptsDependOnTheSeedAlone(t *testing.T) {
	l := load{ops: 100, conns: 3, op: func(p *pen) { p.send("GET", user(p.own(million))) }}
	first, again, other := l.encode(1), l.encode(1), l.encode(2)
	assert.Equal(t, first.batches, again.batches)
	assert.NotEqual(t, first.batches, other.batches)
}

func TestADrawnMixDependsOnItsSeedAlone(t *testing.T) {
	var names []string
	shapes := map[string]bool{}
	for i, r := range drawnRows(0.001, 100, 40) {
		alone := drawnRows(0.001, uint64(100+i), 1)[0]
		assert.Equal(t, r.name, alone.name)
		assert.Equal(t, r.work.encode(0).batches, alone.work.encode(0).batches)
		_, shape, _ := strings.Cut(r.name, ":")
		names, shapes[shape] = append(names, r.name), true
	}
	assert.Len(t, shapes, len(names))
	for _, in := range ingredients {
		assert.Contains(t, strings.Join(names, "\n"), " "+in.command+" over")
	}
}

func TestAMixHasTheDepthThatItsNameGives(t *testing.T) {
	for _, r := range slices.Concat(mixedRows(0.001), drawnRows(0.001, 1, 20)) {
		depth := r.work.encode(0).batches[0][0].replies
		assert.Regexp(t, fmt.Sprintf("depth %d(, everysec)?$", depth), r.name)
	}
}

func TestKeysFromScanAreComparedAsASet(t *testing.T) {
	a, b, c := []byte("$1\r\na\r\n"), []byte("$1\r\nb\r\n"), []byte("$1\r\nc\r\n")
	assert.Equal(t, digestKeys([][]byte{a, b}), digestKeys([][]byte{b, a, b}))
	assert.NotEqual(t, digestKeys([][]byte{a, b}), digestKeys([][]byte{a, c}))
}

func TestRatiosAreAgainstTheBestPeersMedian(t *testing.T) {
	results := []*result{
		{samples: []sample{{figure: 4, cpu: 2}, {figure: 900, cpu: 2}, {figure: 1, cpu: 2}}},
		{samples: []sample{{figure: 2, cpu: 10}}},
		{samples: []sample{{figure: 16, cpu: 6}}},
	}
	for q, want := range map[quantity]float64{rate: 0.25, duration: 0.5, size: 2} {
		ratio, perCPU := ratios(measure{quantity: q}, results)
		assert.InDelta(t, want, ratio, 1e-9)
		assert.InDelta(t, 3, perCPU, 1e-9)
	}
}

func TestUnorderedRepliesAreComparedAsASet(t *testing.T) {
	digest := func(reply string) uint64 {
		rec, err := play(serve(t, func(string) string { return reply }), inAnyOrder(once("SMEMBERS", "s")).encode(0))
		require.NoError(t, err)
		return rec.digest
	}
	assert.Equal(t, digest("*2\r\n:1\r\n:2\r\n"), digest("*2\r\n:2\r\n:1\r\n"))
	assert.NotEqual(t, digest("*2\r\n:1\r\n:2\r\n"), digest("*2\r\n:1\r\n:3\r\n"))
}

func TestRowsThatShareServersEachKnowTheirWholeSetup(t *testing.T) {
	one := []load{once("PING")}
	shared := sharing(row{name: "a", setup: one}, row{name: "b", more: one}, row{name: "c"})
	for i, want := range []int{1, 2, 2} {
		assert.Len(t, shared[i].setup, want)
	}
	var lengths []int
	for _, run := range byServers(slices.Concat([]row{{name: "x"}, {name: "y"}}, shared[1:], sharing(row{name: "z"}))) {
		lengths = append(lengths, len(run))
	}
	assert.Equal(t, []int{1, 1, 2, 1}, lengths)
}

func TestNamesAreUniqueAndTheChartNamesRealRows(t *testing.T) {
	var names []string
	for _, r := range allRows(0.01) {
		assert.NotContains(t, names, r.name)
		names = append(names, r.name)
	}
	for _, h := range headlines {
		assert.Contains(t, names, h.row)
	}
}

func TestBarsStartAtParityAndLessMemoryIsAWin(t *testing.T) {
	var svg struct {
		Rects []struct {
			X     float64 `xml:"x,attr"`
			Width float64 `xml:"width,attr"`
		} `xml:"rect"`
	}
	bars := []bar{newBar("a & b", rate, 4), newBar("less", size, 0.5), newBar("slower", duration, 0.5)}
	require.NoError(t, xml.Unmarshal(chart("<caption>", bars), &svg))
	drawn := svg.Rects[len(svg.Rects)-len(bars):]
	assert.InDelta(t, drawn[0].X, drawn[1].X, 0.2)
	assert.InDelta(t, drawn[0].Width, 2*drawn[1].Width, 0.2)
	assert.InDelta(t, drawn[0].X, drawn[2].X+drawn[2].Width, 0.2)
}

// BenchmarkGenerator finds the generator's ceiling at depth 64, against a
// server that does nothing but count the commands' asterisks.
func BenchmarkGenerator(b *testing.B) {
	addr := listen(b, func(conn net.Conn) {
		in, zeros := make([]byte, 16<<10), bytes.Repeat([]byte(":0\r\n"), 64)
		for n, err := conn.Read(in); err == nil; n, err = conn.Read(in) {
			_, _ = conn.Write(zeros[:4*bytes.Count(in[:n], []byte("*"))])
		}
	})
	work := setBit(1).deep().work.encode(0)
	g, err := connect(addr, work)
	require.NoError(b, err)
	defer g.close()
	for b.Loop() {
		_, err := g.run(work)
		require.NoError(b, err)
	}
	b.ReportMetric(float64(b.N*work.ops)/b.Elapsed().Seconds()/million, "Mcommands/s")
}
