package glob

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, text string
		want          bool
	}{
		{"*", "", true}, {"**", "", false}, {"", "a", false}, {"a**", "a", true},
		{"login:*:01", "login:2027:01:01", true}, {"login:*:01", "login:2027:01:02", false},
		{"h?llo", "hello", true}, {"h?llo", "hllo", false},
		{"h[ae]llo", "hallo", true}, {"h[^e]llo", "hello", false}, {"[c-a]", "b", true},
		{"[]", "]", false}, {`[\]]`, "]", true}, {"[ab", "b", true}, {"[^", "x", true},
		{`a\*`, "a*", true}, {`a\*`, "ab", false}, {`a\`, `a\`, true},
		{strings.Repeat("a*", 200) + "b", strings.Repeat("a", 5000), false},
	} {
		assert.Equal(t, c.want, compile(t, c.pattern).Match([]byte(c.text)), "%.20q against %.20q", c.pattern, c.text)
	}
}

var (
	element   = regexp.MustCompile(`(?s)\[(\^?)((?:\\.|[^\]]-.|[^\]])*)\]?|\\?(.)`)
	classItem = regexp.MustCompile(`(?s)\\(.)|(.)-(.)|(.)`)
)

// asRegexp translates a pattern that is in ASCII.
func asRegexp(pattern string) *regexp.Regexp {
	var translated strings.Builder
	for _, e := range element.FindAllStringSubmatch(pattern, -1) {
		switch {
		case e[0] == "*":
			translated.WriteString(".*")
		case e[0] == "?":
			translated.WriteString(".")
		case e[3] != "":
			translated.WriteString(regexp.QuoteMeta(e[3]))
		default:
			translated.WriteString("[" + e[1] + "é") // which no text has, so that the class is not empty
			for _, item := range classItem.FindAllStringSubmatch(e[2], -1) {
				ends := strings.Join(item[1:], "")
				first, last := ends[0], ends[len(ends)-1]
				fmt.Fprintf(&translated, `\x%02x-\x%02x`, min(first, last), max(first, last))
			}
			translated.WriteString("]")
		}
	}
	return regexp.MustCompile("(?s)^" + translated.String() + "$")
}

func FuzzAPatternMatchesAsItsRegularExpressionDoes(f *testing.F) {
	f.Add([]byte(`a*[^c-a\]]?\**`), []byte("aaxy*z"))
	f.Add([]byte("*a*ab[b-]]"), []byte("aaab^"))
	f.Fuzz(func(t *testing.T, pattern, text []byte) {
		pattern, text = ascii(pattern), ascii(text)
		if len(text) > 0 { // the empty one has a rule of its own
			assert.Equal(t, asRegexp(string(pattern)).Match(text), compile(t, string(pattern)).Match(text))
		}
	})
}

func ascii(p []byte) (low []byte) {
	for _, c := range p[:min(len(p), 200)] {
		low = append(low, c&0x7f)
	}
	return low
}

func compile(t *testing.T, pattern string) *Pattern {
	t.Helper()
	p, err := Compile([]byte(pattern))
	require.NoError(t, err)
	return p
}

func TestMatchAgreesWithBacktracking(t *testing.T) {
	random := seeded.Rand(t)
	draw := func(most int, parts ...string) string {
		var text strings.Builder
		for range random.IntN(most + 1) {
			text.WriteString(parts[random.IntN(len(parts))])
		}
		return text.String()
	}
	for name, next := range map[string]func() (pattern, text string){
		"any syntax": func() (string, string) {
			return draw(7, strings.Split(`ab**?[]^-\`, "")...), draw(5, strings.Split(`aab]-\`, "")...)
		},
		"literals": func() (string, string) { return draw(8, "a", "b", "*"), draw(10, "a", "b") },
		"across words": func() (string, string) {
			run := strings.Repeat("a", 31)
			return "*" + draw(10, run, run, "?", "[ab]", "b", "*"), draw(14, run, run, "a", "b")
		},
	} {
		matched := 0
		for range 20_000 {
			pattern, text := next()
			want := backtrack([]byte(pattern), []byte(text))
			require.Equal(t, want, compile(t, pattern).Match([]byte(text)), "%q against %q", pattern, text)
			if want {
				matched++
			}
		}
		assert.Greater(t, matched, 500, name)
	}
}

// Backtracking would take minutes over each of these.
func TestALongPatternDoesNotMultiplyTheWorkOnALongText(t *testing.T) {
	text := []byte(strings.Repeat("a", 1<<20))
	for _, pattern := range []string{
		"*" + strings.Repeat("a", 100_000) + "b*",
		"*" + strings.Repeat("?", 100_000) + "b",
		"*[" + strings.Repeat("b", 100_000) + "]*",
		"?*" + strings.Repeat("?", MaxStretch-1) + "b*",
	} {
		assert.False(t, compile(t, pattern).Match(text))
	}
}

func TestCompileRefusesOnlyPastALimit(t *testing.T) {
	compile(t, strings.Repeat("*?", MaxLen/2))
	_, err := Compile(make([]byte, MaxLen+1))
	require.ErrorIs(t, err, ErrTooLong)
	_, err = Compile([]byte("*" + strings.Repeat("?", MaxStretch+1) + "*"))
	require.ErrorIs(t, err, ErrStretch)
}

func TestMatchDoesNotAllocate(t *testing.T) {
	p, text := compile(t, "login:*[0-9]?:*1"), []byte("login:2027:01")
	assert.Zero(t, heaptest.Allocations(t, 10, func() { p.Match(text) }))
}
