package bitmap

import (
	"github.com/bitloom/bitloom/internal/base/simd"
)

// maxRun is the most that is read from a file at once.
const maxRun = 256 << 10

// A coldReader reads the cold chunks of one bitmap in order, a run of neighbours at a time.
type coldReader struct {
	longest int    // of its runs
	run     []byte // of the file
	from    int
	chunk   chunk
}

// runLen returns the longest run for one of so many readers.
func (f *ColdFile) runLen(readers int) int {
	return max(chunkBytes, min(maxRun, f.BufferSize/max(readers, 1)))
}

// coldReaders returns one goroutine's reader for each source, or nil if none is cold.
func coldReaders(sources []*directory) []coldReader {
	files, length := 0, 0
	for _, d := range sources {
		files, length = files+oneIf(d.file != nil), max(length, d.length)
	}
	if files == 0 {
		return nil
	}
	readers := make([]coldReader, len(sources))
	for i, d := range sources {
		if d.file != nil {
			readers[i].longest = d.file.runLen(files * mostWorkers(length))
		}
	}
	return readers
}

// coldReadersSize returns an upper bound on the memory of the readers of all goroutines.
func coldReadersSize(sources []*Bitmap) (size int) {
	const perReader = 128
	files, workers := 0, mostWorkers(longest(sources))
	for _, b := range sources {
		files += oneIf(b.Cold() != nil)
	}
	for _, b := range sources {
		if f := b.Cold(); f != nil {
			run := f.runLen(files * workers)
			size += run + min(run/4, 2*chunkBytes) // the allocator rounds up
		}
	}
	return workers * (size + min(files, 1)*len(sources)*perReader)
}

// chunkInMemory returns the chunk in a slot of a source's page. Without readers, no source is cold.
func chunkInMemory(p *page, slot uint, readers []coldReader, source int) *chunk {
	if readers == nil {
		return p.chunk(slot)
	}
	return readers[source].load(p, slot)
}

// load returns the chunk in a slot of p, in memory. It is valid until the next call.
func (r *coldReader) load(p *page, slot uint) *chunk {
	i, present := p.position(slot)
	if !present {
		return &absentChunk
	}
	c := &p.chunks[i]
	if c.kind != coldKind {
		return c
	}
	wanted := c.place()
	if int(wanted.at) < r.from || wanted.end() > r.from+len(r.run) {
		r.readRun(p.chunks[i:])
	}
	r.chunk = c.loaded(r.run[int(wanted.at)-r.from : wanted.end()-r.from])
	return &r.chunk
}

// readRun reads the first of the chunks, and as many of the others as fit.
func (r *coldReader) readRun(chunks []chunk) {
	from, to := int(chunks[0].place().at), 0
	for i := range chunks {
		if c := &chunks[i]; c.kind == coldKind {
			if c.place().end() > from+r.longest {
				break
			}
			to = c.place().end()
		}
	}
	if r.run == nil {
		r.run = make([]byte, 0, r.longest+simd.ExpandSlack)
	}
	chunks[0].file().read(r.run[:to-from], from)
	r.run, r.from = r.run[:to-from], from
}

// ReadAhead reads and checks the cold chunks that hold bytes [from, to), and keeps nothing. Whoever
// reads them soon afterwards finds them in the system's cache, and can count on no [ReadError].
func (b *Bitmap) ReadAhead(from, to int) {
	if from, to = max(from, 0), min(to, b.Len()); b.Cold() == nil || from >= to {
		return
	}
	first, end := from/chunkBytes, units(to, chunkBytes)
	r := coldReader{longest: min(maxRun, (end-first)*chunkBytes)}
	for index := first; index < end; index++ {
		r.load(b.long.page(index/pageChunks), uint(index))
	}
}

// Verify is ReadAhead for all of b, and returns any [ReadError].
func (b *Bitmap) Verify() error {
	err := Try(func() { b.ReadAhead(0, b.Len()) })
	if file := b.Cold(); file != nil && err == nil {
		file.failed.Store(false)
	}
	return err
}
