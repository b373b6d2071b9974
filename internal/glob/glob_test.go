package glob

import (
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
