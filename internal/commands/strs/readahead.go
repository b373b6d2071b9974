package strs

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/syntax"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// These are the ReadAhead of the commands that may not read all of a string.

func readRange(s *bitmap.Bitmap, args *command.Args) {
	if from, to := syntax.Span(args.Int(), args.Int(), int64(s.Len())); args.Err() == nil {
		s.ReadAhead(int(from), int(to))
	}
}

func readPatched(s *bitmap.Bitmap, args *command.Args) {
	if at, patch := int(args.IntIn(0, bitmap.MaxLen, command.ErrTooLong)), args.Bytes(); args.Err() == nil {
		s.ReadAhead(at, at+len(patch))
	}
}

func readEnd(s *bitmap.Bitmap, _ *command.Args) { s.ReadAhead(s.Len()-1, s.Len()) }

func readForSet(s *bitmap.Bitmap, args *command.Args) {
	if setUse(args.All()) != command.Overwrites {
		command.ReadWhole(s, args)
	}
}

func readForDelEx(s *bitmap.Bitmap, args *command.Args) {
	if delExUse(args.All()) != command.Deletes {
		command.ReadWhole(s, args)
	}
}
