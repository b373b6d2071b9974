package sandbox

import (
	"math"
	"strings"
)

// usualEncoding spares a short JSON or MessagePack text its growth.
const usualEncoding = 128

// A builder makes a string within the script's memory.
type builder struct {
	strings.Builder
	c Call
}

func (b *builder) reserve(n int) {
	if b.Cap()-b.Len() < n {
		b.c.Reserve(min(2*b.Cap()+n, math.MaxInt/2))
		b.Grow(n)
	}
}

func (b *builder) add(pieces ...string) {
	for _, piece := range pieces {
		b.reserve(len(piece))
		b.WriteString(piece)
	}
}

func (b *builder) addBytes(bytes ...byte) {
	b.reserve(len(bytes))
	b.Write(bytes)
}

func (b *builder) addQuoted(text string, escapes *[256]string) {
	b.add(`"`)
	from := 0
	for i := range len(text) {
		if escape := escapes[text[i]]; escape != "" {
			b.add(text[from:i], escape)
			from = i + 1
		}
	}
	b.add(text[from:], `"`)
}
