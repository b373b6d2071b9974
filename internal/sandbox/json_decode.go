package sandbox

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"
)

// A jsonToken is named as in cjson's errors. That of a bad token says what is wrong.
type jsonToken = string

const (
	objectBegin, objectEnd jsonToken = "T_OBJ_BEGIN", "T_OBJ_END"
	arrayBegin, arrayEnd   jsonToken = "T_ARR_BEGIN", "T_ARR_END"
	colon, comma, textEnd  jsonToken = "T_COLON", "T_COMMA", "T_END"
	stringToken            jsonToken = "T_STRING"
)

var (
	jsonPunctuation = [256]jsonToken{'{': objectBegin, '}': objectEnd, '[': arrayBegin, ']': arrayEnd, ':': colon, ',': comma, 0: textEnd}
	jsonUnescapes   = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}
	jsonSpace       = setOf(" \t\n\r", true)
	jsonWord        = setOf(" \t\n\r,:[]{}\"", false)
	jsonPlain       = setOf("\"\\\x00", false)
	// oddNumber is what C reads as a number and JSON does not.
	oddNumber = regexp.MustCompile(`^(?i)(\+|-?(0[x\d]|inf|nan))`)
)

// A byteSet is what strings.IndexAny would build anew for every token.
type byteSet [256]bool

// setOf returns the set of the listed bytes, or of all others.
func setOf(bytes string, listed bool) (set byteSet) {
	for b := range set {
		set[b] = strings.IndexByte(bytes, byte(b)) >= 0 == listed
	}
	return set
}

// span counts the members that text starts with.
func (set *byteSet) span(text string) (n int) {
	for n < len(text) && set[text[n]] {
		n++
	}
	return n
}

// A jsonDecoder reads JSON as cjson does: strings are bytes, and numbers are C's.
type jsonDecoder struct {
	*jsonOptions
	c        Call
	text     string
	from, to int // of the latest token
	token    jsonToken
	scalar   lua.LValue // if the token is one, but no string
	content  string     // of a string
}

func (o *jsonOptions) decode(c Call) int {
	c.require(c.GetTop() == 1, 1, "expected 1 argument")
	d := jsonDecoder{jsonOptions: o, c: c, text: c.String(1)}
	if len(d.text) >= 2 && (d.text[0] == 0 || d.text[1] == 0) {
		c.Fail("JSON parser does not support UTF-16 or UTF-32")
	}
	c.Work(len(d.text) / bytesPerFuel)
	d.advance()
	value := d.value(1)
	d.expect(d.advance() == textEnd, "the end")
	return c.Return(value)
}

func (d *jsonDecoder) expect(found bool, what string) {
	if !found {
		d.c.Fail("Expected %s but found %s at character %d", what, d.token, d.from+1)
	}
}

// value reads the value that starts with the latest token.
func (d *jsonDecoder) value(depth int) lua.LValue {
	if d.scalar != nil {
		return d.scalar
	} else if d.token == stringToken {
		return lua.LString(d.content)
	}
	d.expect(d.token == objectBegin || d.token == arrayBegin, "value")
	if depth > min(d.decodeDepth, maxDepth) {
		d.c.Fail("Found too many nested data structures (%d) at character %d", depth, d.to)
	}
	if d.token == arrayBegin {
		return d.array(depth)
	}
	t := newRecord()
	for more := d.advance() != objectEnd; more; more = d.another(objectEnd, "comma or object end") {
		d.expect(d.token == stringToken, "object key string")
		key := d.content
		d.expect(d.advance() == colon, "colon")
		d.advance()
		d.c.setField(t, key, d.value(depth+1))
	}
	return t
}

func (d *jsonDecoder) array(depth int) lua.LValue {
	t := d.c.NewArray(4)
	if d.markArrays == on {
		t.Metatable = d.c.NewRecord(arrayMark, lua.LTrue)
	}
	for i, more := 1, d.advance() != arrayEnd; more; i, more = i+1, d.another(arrayEnd, "comma or array end") {
		d.c.SetElement(t, i, d.value(depth+1))
	}
	return t
}

// another moves to the next member, unless the closing token comes first.
func (d *jsonDecoder) another(closing jsonToken, what string) bool {
	if d.advance() == closing {
		return false
	}
	d.expect(d.token == comma, what)
	d.advance()
	return true
}

func (d *jsonDecoder) advance() jsonToken {
	rest := d.text[d.to:]
	rest = rest[jsonSpace.span(rest):]
	d.from, d.scalar = len(d.text)-len(rest), nil
	switch {
	case rest == "":
		d.token = textEnd
	case jsonPunctuation[rest[0]] != "":
		d.token, d.to = jsonPunctuation[rest[0]], d.from+1
	case rest[0] == '"':
		d.token = d.scanString()
	case strings.HasPrefix(rest, "true"):
		d.token, d.scalar, d.to = "T_BOOLEAN", lua.LTrue, d.from+len("true")
	case strings.HasPrefix(rest, "false"):
		d.token, d.scalar, d.to = "T_BOOLEAN", lua.LFalse, d.from+len("false")
	case strings.HasPrefix(rest, "null"):
		d.token, d.scalar, d.to = "T_NULL", jsonNull, d.from+len("null")
	default:
		d.token = d.scanNumber(rest)
	}
	return d.token
}

func (d *jsonDecoder) scanNumber(rest string) jsonToken {
	word := rest[:jsonWord.span(rest)]
	if x, ok := parseNumber(word); ok && word[0] != '.' && (d.decodeInvalid == on || !oddNumber.MatchString(word)) {
		d.scalar, d.to = Number(x), d.from+len(word)
		return "T_NUMBER"
	}
	if word[0] == '-' || isDigit(word[0]) {
		return "invalid number"
	}
	return "invalid token"
}

func (d *jsonDecoder) scanString() jsonToken {
	b, rest := builder{c: d.c}, d.text[d.from+1:]
	for {
		plain := rest[:jsonPlain.span(rest)]
		if rest = rest[len(plain):]; b.Len() > 0 || !strings.HasPrefix(rest, `"`) {
			b.add(plain)
			plain = b.String()
		}
		problem, size := "invalid escape code", 0
		switch {
		case rest == "" || rest[0] == 0:
			problem = "unexpected end of string"
		case rest[0] == '"':
			d.content, d.to = plain, len(d.text)-len(rest)+1
			return stringToken
		case strings.HasPrefix(rest, `\u`):
			problem, size = "invalid unicode escape code", addUnicodeEscape(&b, rest)
		case len(rest) > 1 && jsonUnescapes[rest[1]] != 0:
			b.addBytes(jsonUnescapes[rest[1]])
			size = 2
		}
		if rest = rest[size:]; size == 0 {
			d.from = len(d.text) - len(rest)
			return problem
		}
	}
}

const unicodeEscapeSize = len(`\u0000`)

// addUnicodeEscape adds the character that text starts with, and returns how long its
// escape is, or zero for a bad one.
func addUnicodeEscape(b *builder, text string) int {
	r, size := codeUnit(text), unicodeEscapeSize
	if utf16.IsSurrogate(r) {
		if r, size = utf16.DecodeRune(r, codeUnit(text[size:])), 2*size; r == utf8.RuneError {
			return 0
		}
	}
	if r < 0 {
		return 0
	}
	b.add(string(r))
	return size
}

func codeUnit(text string) rune {
	if len(text) >= unicodeEscapeSize && strings.HasPrefix(text, `\u`) {
		if unit, err := strconv.ParseUint(text[2:unicodeEscapeSize], 16, 16); err == nil {
			return rune(unit)
		}
	}
	return -1
}
