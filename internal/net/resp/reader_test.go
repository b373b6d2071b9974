package resp

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/heaptest"
)

var (
	roomy      = Limits{BulkLen: 512 << 20}
	errRefused = errors.New("refused")
)

// A meter is a Reader's resize.
type meter struct {
	limit, held, peak, total int
}

func (m *meter) resize(held int) error {
	if m.limit > 0 && held > m.limit {
		return errRefused
	}
	m.held, m.peak, m.total = held, max(m.peak, held), m.total+held
	return nil
}

func (m *meter) reader(limits Limits, source io.Reader) *Reader {
	r := NewReader(source, m.resize)
	r.Limits = limits
	return r
}

// arriving returns a source from which no read crosses from one piece to the next.
func arriving(pieces ...[]byte) io.Reader {
	var sources []io.Reader
	for _, piece := range pieces {
		sources = append(sources, bytes.NewReader(piece))
	}
	return io.MultiReader(sources...)
}

func inPieces(input []byte, size int) io.Reader {
	return arriving(slices.Collect(slices.Chunk(input, size))...)
}

// readAll returns the commands of a stream, and the error that ends it.
func readAll(r *Reader) (all [][]string, err error) {
	for {
		commands, err := r.Next(3)
		for _, args := range commands {
			all = append(all, texts(args))
		}
		if err == nil && len(commands) == 0 {
			err = r.Fill()
		}
		if err != nil {
			return all, err
		}
	}
}

func texts(words [][]byte) (all []string) {
	for _, word := range words {
		all = append(all, string(word))
	}
	return all
}

func echo(length int) []byte { return AppendCommand(nil, []byte("ECHO"), make([]byte, length)) }

var hundred = strings.Repeat("0123456789", 10)

var samples = map[string]struct {
	commands [][]string
	end      error
}{
	"*2\r\n$4\r\nECHO\r\n$0\r\n\r\n*0\r\n*-1\r\n\r\n \nGET 'a b'\r\n*1\r\n$12\r\n*1\r\n$2\r\nab\r\n\r\n": {
		[][]string{{"ECHO", ""}, {"GET", "a b"}, {"*1\r\n$2\r\nab\r\n"}}, io.EOF},
	"*100\r\n" + strings.Repeat("$1\r\nk\r\n", 100):               {[][]string{slices.Repeat([]string{"k"}, 100)}, io.EOF},
	strings.Repeat("*2\r\n$100\r\n"+hundred+"\r\n$1\r\nk\r\n", 2): {[][]string{{hundred, "k"}, {hundred, "k"}}, io.EOF},

	"$4\r\nPING\r\n":                            {[][]string{{"$4"}, {"PING"}}, io.EOF},
	"a\n*2\r\n$1\r\nb\r\n":                      {[][]string{{"a"}}, io.EOF},
	"a\n*01\r\n$1\r\nb\r\n":                     {[][]string{{"a"}}, ProtocolError("invalid multibulk length")},
	"a\n*2147483648\r\n":                        {[][]string{{"a"}}, ProtocolError("invalid multibulk length")},
	"a\n*1\r\n$01\r\nb\r\n":                     {[][]string{{"a"}}, ProtocolError("invalid bulk length")},
	"a\n*1\r\n$1\rxb\r\n":                       {[][]string{{"a"}}, ProtocolError("invalid bulk length")},
	"a\n*1\r\n$1\r\nbcd\r\nb\n":                 {[][]string{{"a"}}, ProtocolError("invalid bulk length")},
	"a\n*1\r\n$012\r\n" + hundred[:12] + "\r\n": {[][]string{{"a"}}, ProtocolError("invalid bulk length")},
	"a\n*1\r\n$100\r\n" + hundred + "b\r\n":     {[][]string{{"a"}}, ProtocolError("invalid bulk length")},
	"a\n*1\r\n$-1\r\n":                          {[][]string{{"a"}}, ProtocolError("invalid bulk length")},
	"a\n*1\r\n:1\r\n":                           {[][]string{{"a"}}, ProtocolError("expected '$', got ':'")},
	"a\n\"b\"c\nd\n":                            {[][]string{{"a"}}, ProtocolError("unbalanced quotes in request")},
}

func TestInputMayBeCutAtAnyByte(t *testing.T) {
	for text, want := range samples {
		input := []byte(text)
		sources := []io.Reader{inPieces(input, 1), iotest.DataErrReader(bytes.NewReader(input))}
		for at := range input {
			sources = append(sources, arriving(input[:at], input[at:]))
		}
		for i, source := range sources {
			commands, err := readAll(new(meter).reader(roomy, source))
			require.Equal(t, want.commands, commands, "%q from source %d", text, i)
			require.Equal(t, want.end, err, "%q from source %d", text, i)
		}
	}
}

func FuzzReader(f *testing.F) {
	for text := range samples {
		f.Add([]byte(text), uint8(len(text)), false)
	}
	f.Fuzz(func(t *testing.T, input []byte, size uint8, anonymous bool) {
		input = input[:min(len(input), maxLineLen)]
		limits, m := Limits{BulkLen: roomy.BulkLen, Anonymous: anonymous}, new(meter)
		commands, end := readAll(m.reader(limits, bytes.NewReader(input)))
		require.LessOrEqual(t, m.peak, 2*minReadBuffer+16*len(input))

		again, err := readAll(m.reader(limits, inPieces(input, int(size)+1)))
		require.Equal(t, commands, again)
		require.Equal(t, end, err)

		var framed []byte
		for _, words := range commands {
			var args [][]byte
			for _, word := range words {
				args = append(args, []byte(word))
			}
			framed = AppendCommand(framed, args...)
		}
		again, err = readAll(m.reader(roomy, bytes.NewReader(framed)))
		require.Equal(t, commands, again)
		require.Equal(t, io.EOF, err)
	})
}

func TestAnonymousClientsGetOnlyEnoughToLogIn(t *testing.T) {
	for input, want := range map[string]error{
		"*10\r\n":          io.EOF,
		"*11\r\n":          ProtocolError("unauthenticated multibulk length"),
		"*1\r\n$16384\r\n": io.EOF,
		"*1\r\n$16385\r\n": ProtocolError("unauthenticated bulk length"),
	} {
		_, err := readAll(new(meter).reader(Limits{BulkLen: 1 << 20, Anonymous: true}, strings.NewReader(input)))
		assert.Equal(t, want, err, input)
	}
}

// What has been checked is spoilt until the last piece comes, so a second look at it would fail.
func TestAMillionArgumentsAreCheckedOnceAndCopiedLittle(t *testing.T) {
	const count = 1_000_000
	input, m := []byte("*1000000\r\n"+strings.Repeat("$1\r\nk\r\n", count)), new(meter)
	r := m.reader(roomy, inPieces(input, 16<<10))
	for spoilt := 1; ; {
		require.NoError(t, r.Fill())
		if r.Buffered() == len(input) {
			break
		}
		commands, err := r.Next(1)
		require.NoError(t, err)
		require.Empty(t, commands)
		checked := min(r.frame.end, len(r.buffer))
		require.Greater(t, checked, len(r.buffer)-len("$1\r\nk\r\n"))
		clear(r.buffer[spoilt:checked])
		spoilt = checked
	}
	copy(r.buffer, input)
	commands, err := r.Next(1)
	require.NoError(t, err)
	assert.Len(t, commands[0], count)
	assert.Less(t, m.total, 4*len(input)+count*argSize, "bytes allocated")
}

func TestALengthsPromiseAllocatesNothing(t *testing.T) {
	for _, input := range []string{"*2147483647\r\n$1\r\nk\r\n", "*1\r\n$536870912\r\nk"} {
		m := new(meter)
		_, err := readAll(m.reader(roomy, strings.NewReader(input)))
		assert.Equal(t, io.EOF, err)
		assert.Less(t, m.peak, 2*minReadBuffer)
	}
}

func TestTheBufferFitsALargeCommandAndShrinksAfterIt(t *testing.T) {
	for length, later := range map[int][]byte{1 << 20: echo(1), 9 << 20: nil} { // the larger does not wait for more
		m := new(meter)
		commands, _ := readAll(m.reader(roomy, arriving(echo(length), later)))
		assert.Len(t, commands[0][1], length)
		assert.LessOrEqual(t, m.peak, 2*length+minReadBuffer)
		assert.Less(t, m.held, 2*minReadBuffer)
	}
}

func TestABusyPipelineGrowsTheBufferOnlySoFar(t *testing.T) {
	m := new(meter)
	commands, _ := readAll(m.reader(roomy, bytes.NewReader(bytes.Repeat(echo(10), 50_000))))
	assert.Len(t, commands, 50_000)
	assert.InDelta(t, maxReadAhead, m.peak, minReadBuffer)
}

func TestAPipelineOfLargeCommandsIsReadSeveralAtATime(t *testing.T) {
	const count = 100
	m, command := new(meter), echo(70_000)
	r, fills := m.reader(roomy, bytes.NewReader(bytes.Repeat(command, count))), 0
	for read := 0; read < count; fills++ {
		require.NoError(t, r.Fill())
		commands, err := r.Next(count)
		require.NoError(t, err)
		read += len(commands)
	}
	assert.Less(t, fills, count/4)
	assert.LessOrEqual(t, m.peak, 4*maxBulkAhead)
}

func TestALimitRefusesOnlyWhatExceedsIt(t *testing.T) {
	const limit = 1 << 20
	for length := 100 << 10; length < 2*limit; length += 147 << 10 {
		for _, input := range [][]byte{echo(length), AppendCommand(nil, slices.Repeat([][]byte{make([]byte, length/8)}, 8)...)} {
			commands, err := readAll((&meter{limit: limit}).reader(roomy, bytes.NewReader(input)))
			if length > limit {
				require.ErrorIs(t, err, errRefused)
			} else if length < limit-2*minReadBuffer {
				require.Len(t, commands, 1, "%d bytes: %v", length, err)
			}
		}
	}
}

func TestReadingAheadKeepsBothTheRunningCommandAndTheLaterOnes(t *testing.T) {
	first := AppendCommand(nil, []byte("GET"), []byte("first"))
	r := new(meter).reader(roomy, inPieces(append(first, bytes.Repeat(echo(1000), 300)...), 5000))
	require.NoError(t, r.Fill())
	running, err := r.Next(1)
	for err == nil {
		err = r.ReadAhead()
	}
	require.Equal(t, io.EOF, err)
	assert.Equal(t, []string{"GET", "first"}, texts(running[0]))

	require.NoError(t, r.Fill(), "it must not wait, with commands at hand")
	later, _ := readAll(r)
	assert.Len(t, later, 300)
}

func TestReadingAPipelineDoesNotAllocate(t *testing.T) {
	input, source := bytes.Repeat(echo(10), 16), new(bytes.Reader)
	r, read := new(meter).reader(roomy, source), 0
	assert.Zero(t, heaptest.Allocations(t, 100, func() {
		source.Reset(input)
		_ = r.Fill()
		commands, _ := r.Next(16)
		read = len(commands)
	}))
	assert.Equal(t, 16, read)
}
