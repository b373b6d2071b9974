package command

import (
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// ArgsFrom returns a cursor at an index of all the arguments. It cannot read keys.
func ArgsFrom(all [][]byte, next int) *Args { return &Args{all: all, next: next} }

// ReadWhole is the ReadAhead of a command that reads all of its strings.
func ReadWhole(s *bitmap.Bitmap, _ *Args) { s.ReadAhead(0, s.Len()) }

// Unreadable returns the reply for a key whose cold file has failed.
func Unreadable(key []byte, err error) error {
	return Errorf("IOERR cannot read key %q: %v", Excerpt(key), err)
}
