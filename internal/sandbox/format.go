package sandbox

import (
	"fmt"
	"strings"
)

// A conversion is what follows a % in string.format.
type conversion struct {
	flags, width string
	precision    string // with its dot
	verb         byte
}

func stringFormat(c Call) int {
	rest, b := c.String(1), builder{c: c}
	for n := 2; ; {
		literal, after, found := strings.Cut(rest, "%")
		if b.add(literal); !found {
			return c.ReturnString(b.String())
		}
		if rest, found = strings.CutPrefix(after, "%"); found {
			b.add("%")
			continue
		}
		c.require(n <= c.GetTop(), n, "no value")
		var f conversion
		rest = f.parse(c, rest)
		f.write(&b, n)
		n++
	}
}

func (f *conversion) parse(c Call, text string) (rest string) {
	const digits = "0123456789"
	take := func(set string) (taken string) {
		rest := strings.TrimLeft(text, set)
		taken, text = text[:len(text)-len(rest)], rest
		return taken
	}
	if f.flags, f.width = take("-+ #0"), take(digits); strings.HasPrefix(text, ".") {
		text = text[1:]
		f.precision = "." + take(digits)
	}
	switch {
	case len(f.flags) > 5:
		c.Fail("invalid format (repeated flags)")
	case len(f.width) > 2 || len(f.precision) > 3:
		c.Fail("invalid format (width or precision too long)")
	case text == "":
		c.Fail("invalid option '%%' to 'format'")
	}
	f.verb = text[0]
	return text[1:]
}

func (f *conversion) write(b *builder, n int) {
	c := b.c
	switch f.verb {
	case 'd', 'i':
		b.add(f.sprint('d', Truncate(c.Number(n))))
	case 'u':
		b.add(f.sprint('d', unsigned(c.Number(n))))
	case 'o', 'x', 'X':
		b.add(f.sprint(f.verb, unsigned(c.Number(n))))
	case 'e', 'E', 'f', 'g', 'G':
		if f.precision == "" {
			f.precision = ".6"
		}
		if name := nonFinite(c.Number(n)); name != "" {
			f.pad(b, name)
		} else {
			b.add(f.sprint(f.verb, c.Number(n)))
		}
	case 'c':
		f.pad(b, string([]byte{byte(c.integer(n))}))
	case 's':
		text := c.String(n)
		if f.precision != "" {
			text = text[:min(len(text), decimal(f.precision[1:]))]
		}
		f.pad(b, text)
	case 'q':
		b.addQuoted(c.String(n), &luaEscapes)
	default:
		c.Fail("invalid option '%%%c' to 'format'", f.verb)
	}
}

func (f *conversion) sprint(verb byte, value any) string {
	return fmt.Sprintf("%"+f.flags+f.width+f.precision+string(verb), value)
}

// pad counts bytes, where fmt would count characters.
func (f *conversion) pad(b *builder, text string) {
	padding := strings.Repeat(" ", max(decimal(f.width)-len(text), 0))
	if strings.Contains(f.flags, "-") {
		b.add(text, padding)
	} else {
		b.add(padding, text)
	}
}

func decimal(digits string) (n int) {
	for _, digit := range digits {
		n = n*10 + int(digit-'0')
	}
	return n
}

func unsigned(x float64) uint64 {
	if x >= 1<<63 {
		return uint64(Truncate(x-1<<63)) ^ 1<<63
	}
	return uint64(Truncate(x))
}

var luaEscapes = [256]string{'"': `\"`, '\\': `\\`, '\n': "\\\n", '\r': `\r`, 0: `\000`}
