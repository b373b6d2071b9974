package catalog

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// The kinds of argument, by the names that COMMAND DOCS gives them.
const (
	value     = "string"
	pureToken = "pure-token"
	block     = "block"
	oneOf     = "oneof"
)

// An argument is a node of the tree that COMMAND DOCS reports.
type argument struct {
	name, kind, token       string
	optional                bool
	multiple, multipleToken bool // the second repeats the token too
	parts                   []argument
}

var lexeme = regexp.MustCompile(`[\[\]<>|]|[^\[\]<>| ]+`)

// parseSyntax reads a command's Syntax:
//
//	key, KEY    a value and a token
//	[a b|c]     an optional group, here of "a b" or "c"
//	<a b|c>     a required one
//	a|b c       outside a group, a choice of single items: "a" or "b", and then "c"
//	a [a ...]   one or more; without the first a, any number
func parseSyntax(syntax string) ([]argument, error) {
	p := parser{rest: lexeme.FindAllString(syntax, -1)}
	arguments := p.sequence(p.choiceOfItems)
	if len(p.rest) > 0 {
		p.fail(fmt.Errorf("unexpected %q", p.rest[0]))
	}
	return arguments, p.err
}

type parser struct {
	rest []string
	err  error
}

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err, p.rest = err, nil
	}
}

func (p *parser) skip(text string) bool {
	if len(p.rest) == 0 || p.rest[0] != text {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

func (p *parser) atItem() bool {
	return len(p.rest) > 0 && !slices.Contains([]string{"]", ">", "|", "..."}, p.rest[0])
}

func (p *parser) sequence(next func() argument) (items []argument) {
	for p.atItem() {
		items = appendFolded(items, next())
	}
	return items
}

func (p *parser) choiceOfItems() argument { return p.choice(p.item) }

func (p *parser) choice(next func() argument) argument {
	alternatives := []argument{next()}
	for p.skip("|") {
		alternatives = append(alternatives, next())
	}
	return combine(oneOf, alternatives)
}

func (p *parser) item() argument {
	switch {
	case !p.atItem():
		p.fail(errors.New("an argument is missing"))
		return argument{}
	case p.skip("["):
		a := p.group("]")
		a.optional = true
		return a
	case p.skip("<"):
		return p.group(">")
	}
	word := p.rest[0]
	p.rest = p.rest[1:]
	if word == strings.ToUpper(word) {
		return argument{name: strings.ToLower(word), kind: pureToken, token: word}
	}
	return argument{name: word, kind: value}
}

func (p *parser) group(closer string) argument {
	a := p.choice(func() argument {
		if !p.atItem() {
			return p.item()
		}
		return join(p.sequence(p.item))
	})
	if p.skip("...") {
		a = repeated(a)
	}
	if !p.skip(closer) {
		p.fail(fmt.Errorf("%q is missing", closer))
	}
	return a
}

func repeated(a argument) argument {
	a.multiple, a.multipleToken = true, a.token != ""
	return a
}

// appendFolded appends item, unless it only repeats the last items, which then become one.
func appendFolded(items []argument, item argument) []argument {
	once := item
	once.optional = false
	for from := range items {
		if item.optional && reflect.DeepEqual(repeated(join(items[from:])), once) {
			return append(items[:from], once)
		}
	}
	return append(items, item)
}

// join makes one argument of a sequence. A token in front becomes the token of the rest.
func join(items []argument) argument {
	if first := items[0]; len(items) > 1 && first.kind == pureToken && !first.optional {
		if rest := combine(block, items[1:]); rest.token == "" && !rest.optional {
			rest.token = first.token
			return rest
		}
	}
	return combine(block, items)
}

func combine(kind string, parts []argument) argument {
	if len(parts) == 1 {
		return parts[0]
	}
	return argument{name: parts[0].name + "-" + kind, kind: kind, parts: slices.Clone(parts)}
}
