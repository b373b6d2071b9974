package catalog

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// sketch shows trees with ? for optional, + for multiple and ++ for multiple with the token.
func sketch(arguments []argument, separator string) string {
	var texts []string
	for _, a := range arguments {
		text := map[string]string{value: a.name, block: "(" + sketch(a.parts, " ") + ")", oneOf: "(" + sketch(a.parts, "|") + ")"}[a.kind]
		if a.token != "" {
			text = strings.TrimSuffix(a.token+":"+text, ":")
		}
		for i, on := range []bool{a.optional, a.multiple, a.multipleToken} {
			if on {
				text += "?++"[i : i+1]
			}
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, separator)
}

func TestSyntaxBecomesATree(t *testing.T) {
	for syntax, want := range map[string]string{
		"":                                    "",
		"key [start end [BYTE|BIT]]":          "key (start end (BYTE|BIT)?)?",
		"AND|OR destination key [key ...]":    "(AND|OR) destination key+",
		"key 0|1":                             "key (0|1)",
		"key value [key value ...]":           "(key value)+",
		"key [element ...]":                   "key element?+",
		"[section [section ...]]":             "section?+",
		"[NX|IFEQ old] [GET]":                 "(NX|IFEQ:old)? GET?",
		"[AUTH username password]":            "AUTH:(username password)?",
		"[PREFIX prefix [PREFIX prefix ...]]": "PREFIX:prefix?++",
		"[KEYS key [key ...]]":                "KEYS:key?+",
		"[BY <A a|B>]":                        "BY:(A:a|B)?",
		"[GET a|OVERFLOW <WRAP|SAT> ...]":     "(GET:a|OVERFLOW:(WRAP|SAT))?+",
	} {
		arguments, err := parseSyntax(syntax)
		require.NoError(t, err, syntax)
		assert.Equal(t, want, sketch(arguments, " "), syntax)
	}
}

func TestFaultySyntaxIsAnError(t *testing.T) {
	for _, syntax := range []string{"[a", "a]", "<a]", "[]", "a|", "|a", "[a|]", "a ...", "[...]", "[a ... b]"} {
		_, err := parseSyntax(syntax)
		assert.Error(t, err, syntax)
	}
}
