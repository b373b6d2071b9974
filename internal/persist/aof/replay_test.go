package aof

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	set   = "*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$1\r\nv\r\n"
	multi = "*1\r\n$5\r\nmulti\r\n"
	exec  = "*1\r\n$4\r\nexec\r\n"
)

// replay allows memory only in proportion to the bytes that are there.
func replay(t *testing.T, log string) (ran []string, whole int64, err error) {
	t.Helper()
	resize := func(size int) error {
		require.LessOrEqual(t, size, 1<<18+16*len(log))
		return nil
	}
	whole, err = Replay(strings.NewReader(log), 0, int64(len(log)), resize, func(commands [][][]byte) (int, error) {
		for _, args := range commands {
			ran = append(ran, fmt.Sprintf("%q", args))
		}
		return 0, nil
	})
	return ran, whole, err
}

func TestOffsetsHoldAcrossBuffersLongValuesAndComments(t *testing.T) {
	long := fmt.Sprintf("*2\r\n$1\r\na\r\n$%d\r\n%s\r\n", 300_000, strings.Repeat("x", 300_000))
	log := strings.Repeat(strings.Repeat(set, 3000)+"#TS:1800000000\r\n"+multi+long+exec, 3)
	ran, whole, err := replay(t, log+multi+long+long[:200_000]+strings.Repeat("\x00", 200_000))
	require.NoError(t, err)
	assert.Len(t, ran, 3*3003+2)
	assert.EqualValues(t, len(log), whole)

	_, _, err = replay(t, log+"SET k v\r\n")
	assert.ErrorContains(t, err, fmt.Sprint("at offset ", len(log), ":"))
}

func TestALengthThatSwallowsLaterCommandsIsDamageEvenBeforeATornEnd(t *testing.T) {
	for n := range len(set) {
		_, _, err := replay(t, set+"*2\r\n$3\r\nDEL\r\n$900\r\nk\r\n"+set+set[:n])
		require.ErrorContains(t, err, "at offset 27: a length reaches past the end", n)
	}
}

func FuzzALogThatIsCutToItsWholeRecordsIsWhole(f *testing.F) {
	for _, seed := range []string{set + multi + set + exec, set + multi + set, "#TS:1\r\n" + set + "\x00", "*2147483647\r\n$1073741824\r\n", "*0\r\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, log string) {
		ran, whole, err := replay(t, log)
		if err != nil {
			require.ErrorContains(t, err, "at offset ")
			return
		}
		again, stillWhole, err := replay(t, log[:whole]+set)
		require.NoError(t, err)
		require.EqualValues(t, int(whole)+len(set), stillWhole)
		require.Equal(t, strings.Join(ran[:len(again)-1], ""), strings.Join(again[:len(again)-1], ""))
	})
}
