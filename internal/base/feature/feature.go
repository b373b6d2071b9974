// Package feature names what a replica must support, beyond Redis 7.0, to be sent a write or a value.
package feature

import "strings"

// A Set is some of the features. Replicas send these bits to their primaries, so new ones go at the end.
type Set uint32

// The features.
const (
	// Extensions are commands whose effect can also be had from standard ones.
	Extensions Set = 1 << iota
	Dictionaries
	FieldExpiry
	RedisBloom
	NewStreams
	Windows

	// Count is the number of features.
	Count = iota
)

// The empty and the full set.
const (
	None Set = 0
	All  Set = 1<<Count - 1
)

var descriptions = [Count]string{
	"commands that other servers lack or may run with another result",
	"dictionaries of ids, which only Bitloom has",
	"hash fields that expire, which need Redis 8",
	"filters or sketches, which need RedisBloom (if every replica has it, set replicas-have-redisbloom)",
	"the stream commands and options of Redis 8.2 to 8.8 (if every replica has them, set replicas-have-new-streams)",
	"Bloom filters with a window, which only Bitloom has",
}

// If returns s if the condition holds, and otherwise None.
func (s Set) If(condition bool) Set {
	if condition {
		return s
	}
	return None
}

// String describes the features to an operator.
func (s Set) String() string {
	var listed []string
	for i, description := range descriptions {
		if s&(1<<i) != 0 {
			listed = append(listed, description)
		}
	}
	return strings.Join(listed, ", and ")
}
