package bitmap

import (
	"errors"
	"runtime"
	"slices"
)

// A Timeline is bitmaps in time order, read as sets of ids. Its methods each prepare a
// question, and panic if it makes no sense. The bitmaps must not change until it is answered.
type Timeline struct {
	Days []*Bitmap
	// By joins neighbouring days into periods of these lengths. The last length repeats,
	// and the last period may be short. Nil makes each day a period.
	By []int
	// Filter, if set, has the only ids that count.
	Filter *Bitmap
	// Split, if set, asks for an answer for each of these, in which only its ids count.
	Split []*Bitmap
	// Yield is as in a [Group].
	Yield func()
}

// A span is the bitmaps from one index up to another, whose union is a row of a sweep.
type span struct{ from, to int }

// periods returns the spans of the periods, for days that start at the index first.
func (t Timeline) periods(first int) (spans []span) {
	must(len(t.By) == 0 || slices.Min(t.By) > 0, "a period must have a day")
	for at, length := 0, 1; at < len(t.Days); at += length {
		if len(spans) < len(t.By) {
			length = min(t.By[len(spans)], len(t.Days))
		}
		spans = append(spans, span{first + at, first + min(at+length, len(t.Days))})
	}
	return spans
}

func must(holds bool, rule string) {
	if !holds {
		panic(errors.New("bitmap: " + rule))
	}
}

// A Sweep is a question with answers of type T. It can say what it will cost before it is run.
type Sweep[T any] struct {
	*plan
	answer func(counts []int) T
}

// Run returns one answer, or one for each bitmap of Split. It reads each
// day from memory once, on up to GOMAXPROCS goroutines.
func (s Sweep[T]) Run() []T {
	counts := s.group.sumInParts(s.parts, s.answers*s.counts, s.walk)
	answers := make([]T, s.answers)
	for i := range answers {
		answers[i] = s.answer(counts[i*s.counts:][:s.counts:s.counts])
	}
	return answers
}

// A question is what a sweep does in each column. Every question is about each id
// by itself, so the columns' counts add up.
type question struct {
	from    []*Bitmap // any that it reads besides the days, and which are indexed after them
	rows    []span
	counts  int // that are taken for one answer
	derived int // the answer's further numbers, which follow from those
	rooms   int // the rows of memory that it needs
	// In a column, it makes so many passes over a row, and so many more for each mask.
	passes, passesPerMask int
	// start returns one goroutine's function for counting a column.
	start func() func(*column)
}

// A plan is a question with its bitmaps.
type plan struct {
	question
	group    Group // the bitmaps of the rows, then any Filter, then any Split
	sources  int   // how many of them are in rows
	filtered bool
	split    bool
	answers  int
	parts    int // into which each page is cut
	workers  int // at most
	ids      int // the sum of the sources' counts
	length   int // of the longest source
}

// A few million ids are only a page or two, so pages are cut up until the cores can finish together.
const maxParts, claimsPerCore = 16, 4

func newSweep[T any](t Timeline, q question, answer func(counts []int) T) Sweep[T] {
	bitmaps := slices.Concat(t.Days, q.from)
	p := &plan{
		question: q, sources: len(bitmaps), length: longest(bitmaps),
		filtered: t.Filter != nil, split: len(t.Split) > 0, answers: max(1, len(t.Split)),
	}
	for _, b := range bitmaps {
		p.ids += b.Count()
	}
	if p.filtered {
		bitmaps = append(bitmaps, t.Filter)
	}
	p.group = Group{Bitmaps: append(bitmaps, t.Split...), Yield: t.Yield}
	pages, cores := units(longest(p.group.Bitmaps), pageBytes), runtime.GOMAXPROCS(0)
	p.parts = 1
	for p.parts < maxParts && pages*p.parts < claimsPerCore*cores {
		p.parts *= 2
	}
	p.workers = max(1, min(cores, pages*p.parts))
	return Sweep[T]{p, answer}
}

// Counts returns how many numbers all the answers have.
func (p *plan) Counts() int { return p.answers * (p.counts + p.derived) }

func (p *plan) passesPerColumn() int {
	return len(p.group.Bitmaps) + p.passes + p.answers*p.passesPerMask
}

// Work returns about the most passes over 65,536 ids that Run makes. Each takes some tens of nanoseconds.
func (p *plan) Work() int {
	pages := 0
	for index := range units(p.length, pageBytes) {
		pages += oneIf(slices.ContainsFunc(p.group.Bitmaps[:p.sources], func(b *Bitmap) bool {
			return b.long == nil && index == 0 || b.long != nil && b.long.page(index) != &emptyPage
		}))
	}
	columns := min(pages*pageChunks, units(p.length, chunkBytes))
	return p.passesPerColumn() * min(columns, 1+p.ids/p.sparseIDs())
}

// WorkSize returns an upper bound on the bytes that Run allocates.
func (p *plan) WorkSize() int {
	const (
		perCount = 8
		perRow   = 128 // in slices, as they grow
	)
	masks := p.answers + 1
	perWorker := workerSize + numberingSize + (p.rooms+masks+4)*chunkBytes + p.Counts()*perCount +
		(len(p.rows)+masks)*p.sheetStride() + (len(p.rows)+len(p.group.Bitmaps))*perRow
	return p.group.WorkSize(nil) + p.workers*perWorker + p.Counts()*perCount + p.answers*len(p.rows)*perRow/4
}
