package command

import (
	"bytes"
	"time"

	"github.com/bitloom/bitloom/internal/keyspace"
)

// A streak is a quick command that a script repeats on one key, as a loop over bits does.
// Only the first is looked up and timed, which would take longer than running the others.
type streak struct {
	left, words   int
	took          time.Duration
	name, keyName []byte
	key           keyspace.Key
}

const (
	maxStreakTime = 10 * time.Microsecond
	maxStreakKey  = 256
)

func (k *streak) begin(r *request, keys []keyspace.Key, took time.Duration) {
	k.left, k.took = 0, took
	if took < maxStreakTime && r.command.Keys == OneKey && !r.command.renamed && r.repeatedBy(r.args) && len(keys[0].Name) <= maxStreakKey {
		k.keyName = append(k.keyName[:0], keys[0].Name...)
		k.left, k.words, k.name, k.key = RunLength-1, len(r.args), append(k.name[:0], r.args[0]...), keys[0]
		k.key.Name = k.keyName
	}
}

func (k *streak) continuedBy(args [][]byte) bool {
	return k.left > 0 && len(args) == k.words && bytes.Equal(args[0], k.name) && bytes.Equal(args[1], k.key.Name)
}
