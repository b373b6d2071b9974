package report

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bitloom/bitloom/internal/base/glob"
	"github.com/bitloom/bitloom/internal/tools/cli"
	"github.com/bitloom/bitloom/internal/tools/keyformat"
)

const (
	maxSegments = 256
	// anyPart is cli.Placeholder while a pattern is taken apart, since its star is not the segments'.
	anyPart = "{\x00}"
)

func hidePart(text string) string { return strings.Replace(text, cli.Placeholder, anyPart, 1) }
func showPart(text string) string { return strings.Replace(text, anyPart, cli.Placeholder, 1) }

// A Segment is a group of users: one bitmap, such as "country:de", or a key for each day, such as "login:ios:%Y%m%d".
type Segment struct {
	Name   string // its key, or the format of its keys
	sample string // a key that exists
	daily  func(Day) string
}

// IsDaily reports whether the segment has a key for each day.
func (s Segment) IsDaily() bool { return s.daily != nil }

var (
	datePart     = regexp.MustCompile(`%[Yymdj]`)
	columnPart   = regexp.MustCompile(`%\{[^{}]+\}`)
	globSpecials = regexp.MustCompile(`[*?[\]\\]`)
	digits       = regexp.MustCompile(`[0-9]`)
	partTag      = regexp.MustCompile(`\{[0-9]+\}`)
)

// FindSegments scans the server for the segments that match a pattern, and sorts them by name. A %{column}, as
// import takes it, is the same as a star.
func FindSegments(ctx context.Context, server *cli.Server, pattern string) ([]Segment, error) {
	if err := server.Parts.Check(pattern); err != nil {
		return nil, err
	}
	glob := hidePart(columnPart.ReplaceAllString(pattern, "*"))
	segmentOf := func(key string) Segment { return Segment{Name: showPart(key), sample: showPart(key)} }
	if datePart.MatchString(glob) {
		var err error
		if glob, segmentOf, err = dailyPattern(glob); err != nil {
			return nil, err
		}
	}
	found := map[string]Segment{}
	for key, err := range matching(ctx, server, glob) {
		if err != nil {
			return nil, err
		}
		segment := segmentOf(key)
		if found[segment.Name] = segment; len(found) > maxSegments {
			return nil, fmt.Errorf("%q matches more than %d segments", pattern, maxSegments)
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("no key matches %q", pattern)
	}
	return slices.SortedFunc(maps.Values(found), func(a, b Segment) int { return strings.Compare(a.Name, b.Name) }), nil
}

// matching yields the strings that match a pattern. Where there are parts, the pattern and the names have anyPart.
func matching(ctx context.Context, server *cli.Server, pattern string) iter.Seq2[string, error] {
	if server.Parts == 0 {
		return server.Strings(ctx, pattern)
	}
	return func(yield func(string, error) bool) {
		exact, err := glob.Compile([]byte(pattern))
		if err != nil {
			yield("", err)
			return
		}
		for key, err := range server.Strings(ctx, showPart(pattern)) {
			name := strings.Replace(key, partTag.FindString(key), anyPart, 1)
			if (err != nil || exact.Match([]byte(name))) && !yield(name, err) {
				return
			}
		}
	}
}

// dailyPattern returns a glob for the keys of all days, and a function that gives such a key's segment.
func dailyPattern(pattern string) (glob string, segmentOf func(key string) Segment, err error) {
	head, tail, _ := strings.Cut(pattern, "*")
	if strings.Count(pattern, "*") != 1 {
		return "", nil, fmt.Errorf("%q has a date, so it needs exactly one *", showPart(pattern))
	}
	before, err := keyformat.Parse(head)
	if err != nil {
		return "", nil, err
	}
	after, err := keyformat.Parse(tail)
	if err != nil {
		return "", nil, err
	}
	// The parts of a date have the same width on every day.
	prefix, suffix := before.Key(time.Time{}), after.Key(time.Time{})
	anyDay := func(text string) string {
		return digits.ReplaceAllString(globSpecials.ReplaceAllString(text, `\$0`), "[0-9]")
	}
	return anyDay(prefix) + "*" + anyDay(suffix), func(key string) Segment {
		value := key[len(prefix) : len(key)-len(suffix)]
		return Segment{
			Name: showPart(head + value + tail), sample: showPart(key),
			daily: func(d Day) string { return showPart(before.Key(d.time()) + value + after.Key(d.time())) },
		}
	}, nil
}

// shortName is what a pattern's star stands for in a segment's name, or else the whole name.
func shortName(pattern, name string) string {
	head, tail, _ := strings.Cut(hidePart(columnPart.ReplaceAllString(pattern, "*")), "*")
	rest, hasHead := strings.CutPrefix(name, showPart(head))
	if short, hasTail := strings.CutSuffix(rest, showPart(tail)); hasHead && hasTail && short != "" {
		return short
	}
	return name
}
