package codec

import (
	"github.com/bitloom/bitloom/internal/persist/rdb/lzf"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

const (
	// maxKept bounds the tokens that a plan keeps. Any more are found a second time.
	maxKept = 8 << 20
	// maxZeros bounds a step of zeros, and so the tokens that are buffered at once.
	maxZeros = 1 << 20
	// maxSkip is the most chunks that go untried after some that would not compress.
	maxSkip = 256
)

// isSkewed reports whether a chunk with so many set bits is sure to compress.
func isSkewed(ones int) bool { return min(ones, 8*chunkLen-ones) <= chunkLen/4 }

// A packer plans the compression of one long string at a time. It reads no chunk that
// is all zeros, and few of a string that looks random.
type packer struct {
	skewedOnly bool
	steps      []step
	kept       []byte

	compressor    lzf.Compressor
	chunk, tokens []byte
	view          bitmap.Bitmap // of a long string that is held as plain bytes
}

// A step says how to write bytes [from, to) of the string.
type step struct {
	from, to int
	method   method
	tokens   [2]int32 // their bounds in kept
}

type method uint8

const (
	asZeros method = iota
	asLiteral
	asKept
	asCompressed
)

// plan chooses the steps for s, and returns the length of their tokens.
func (p *packer) plan(s source) (packed int) {
	p.steps, p.kept = p.steps[:0], p.kept[:0]
	length, skip, backoff := s.Len(), 0, 1
	countOnes := func(at int) int { return s.CountRange(8*at, 8*min(at+chunkLen, length)) }
	for at := 0; at < length; {
		next := step{from: at, to: min(at+chunkLen, length), method: asLiteral}
		size := lzf.LiteralLen(next.to - at)
		switch ones := countOnes(at); {
		case ones == 0:
			for next.to < min(at+maxZeros, length) && countOnes(next.to) == 0 {
				next.to = min(next.to+chunkLen, length)
			}
			p.tokens = lzf.AppendZeros(p.tokens[:0], next.to-at)
			next.method, size = asZeros, len(p.tokens)
		case !isSkewed(ones) && (p.skewedOnly || skip > 0):
			skip--
		default:
			if tokens := p.compress(p.read(s, next)); len(tokens) < size-size/4 {
				p.keep(&next, tokens)
				size, skip, backoff = len(tokens), 0, 1
			} else {
				skip, backoff = backoff, min(2*backoff, maxSkip)
			}
		}
		p.steps, packed, at = append(p.steps, next), packed+size, next.to
	}
	return packed
}

func (p *packer) keep(next *step, tokens []byte) {
	next.method = asCompressed
	if start := len(p.kept); start < maxKept {
		p.kept = append(p.kept, tokens...)
		next.method, next.tokens = asKept, [2]int32{int32(start), int32(len(p.kept))}
	}
}

func (p *packer) appendStep(dst []byte, s source, step step) []byte {
	switch step.method {
	case asZeros:
		return lzf.AppendZeros(dst, step.to-step.from)
	case asLiteral:
		return lzf.AppendLiteral(dst, p.read(s, step))
	case asKept:
		return append(dst, p.kept[step.tokens[0]:step.tokens[1]]...)
	default:
		return p.compressor.Append(dst, p.read(s, step))
	}
}

func (p *packer) read(s source, step step) []byte {
	p.chunk = s.AppendRange(p.chunk[:0], step.from, step.to)
	return p.chunk
}

// compress returns tokens that are valid until the next call.
func (p *packer) compress(chunk []byte) []byte {
	p.tokens = p.compressor.Append(p.tokens[:0], chunk)
	return p.tokens
}
