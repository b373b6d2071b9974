package bitmaps

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/syntax"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// These are the commands' ReadAhead. With wrong arguments they read nothing, as the handlers do.

func readBit(s *bitmap.Bitmap, args *command.Args) {
	if offset := args.BitOffset(); args.Err() == nil {
		s.Get(offset)
	}
}

func readCount(s *bitmap.Bitmap, args *command.Args) {
	if within := parseCountSpan(args); args.Done() == nil {
		s.CountRange(within.bits(s, syntax.Span))
	}
}

func readPosition(s *bitmap.Bitmap, args *command.Args) {
	on := parseSought(args)
	if within, _ := parseSearchSpan(args); args.Done() == nil {
		from, to := within.bits(s, syntax.ClampedSpan)
		s.Find(on, from, to)
	}
}

func readListing(s *bitmap.Bitmap, args *command.Args) {
	if q := parseListing(args); args.Done() == nil {
		l := q.in(s)
		s.ReadAhead(l.from/8, (l.to+7)/8)
	}
}

func readFields(s *bitmap.Bitmap, args *command.Args) {
	steps := parseSteps(args, nil)
	for i := 0; i < len(steps) && args.Done() == nil; i++ {
		steps[i].field.get(s)
	}
}
