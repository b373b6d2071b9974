package resp

import (
	"io"
	"runtime"
	"strings"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAWaitingReaderDoesNotKeepTheWordsOfInlineCommands(t *testing.T) {
	r := NewReader(strings.NewReader(strings.Repeat("a ", 400)+"\n"), func(int) error { return nil })
	require.NoError(t, r.Fill())
	commands, err := r.Next(1)
	require.NoError(t, err)
	words := weak.Make(&commands[0][0])
	require.ErrorIs(t, r.Fill(), io.EOF)
	runtime.GC()
	assert.Nil(t, words.Value())
	runtime.KeepAlive(r)
}
