package glob

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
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
		assert.Equal(t, c.want, Match([]byte(c.pattern), []byte(c.text)), "%.20q against %.20q", c.pattern, c.text)
	}
}

var (
	element   = regexp.MustCompile(`(?s)\[(\^?)((?:\\.|[^\]]-.|[^\]])*)\]?|\\?(.)`)
	classItem = regexp.MustCompile(`(?s)\\(.)|(.)-(.)|(.)`)
)

// asRegexp translates a pattern that is in ASCII.
func asRegexp(pattern string) *regexp.Regexp {
	translated := "(?s)^"
	for _, e := range element.FindAllStringSubmatch(pattern, -1) {
		switch {
		case e[0] == "*":
			translated += ".*"
		case e[0] == "?":
			translated += "."
		case e[3] != "":
			translated += regexp.QuoteMeta(e[3])
		default:
			translated += "[" + e[1] + "é" // which no text has, so that the class is not empty
			for _, item := range classItem.FindAllStringSubmatch(e[2], -1) {
				ends := strings.Join(item[1:], "")
				first, last := ends[0], ends[len(ends)-1]
				translated += fmt.Sprintf(`\x%02x-\x%02x`, min(first, last), max(first, last))
			}
			translated += "]"
		}
	}
	return regexp.MustCompile(translated + "$")
}

func FuzzAPatternMatchesAsItsRegularExpressionDoes(f *testing.F) {
	f.Add([]byte(`a*[^c-a\]]?\**`), []byte("aaxy*z"))
	f.Add([]byte("*a*ab[b-]]"), []byte("aaab^"))
	f.Fuzz(func(t *testing.T, pattern, text []byte) {
		pattern, text = ascii(pattern), ascii(text)
		if len(text) > 0 { // the empty one has a rule of its own
			assert.Equal(t, asRegexp(string(pattern)).Match(text), Match(pattern, text))
		}
	})
}

func ascii(p []byte) (low []byte) {
	for _, c := range p[:min(len(p), 200)] {
		low = append(low, c&0x7f)
	}
	return low
}
