package acl

import (
	"slices"
	"strings"

	"github.com/bitloom/bitloom/internal/base/glob"
)

// separators cannot be part of a name or a pattern, which files hold without quotes.
const separators = " \t\r\n\v\f\x00"

func fields(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
}

type permission uint8

const (
	read permission = 1 << iota
	write
)

type keyPattern struct {
	glob   *glob.Pattern
	grants permission
}

type commandRule struct {
	allows     bool
	name       string
	byArgument bool // the name is a command, a bar and a first argument
}

// A selector is a set of commands with the keys and channels that they may use.
// Its methods never change the elements of its slices, which a copy shares.
type selector struct {
	allKeys, allChannels, allCommands bool

	keys     []keyPattern
	channels []*glob.Pattern
	commands []commandRule // on top of allCommands; the last that covers a command decides

	// settle derives these from the rules, by the vocabulary's index.
	allowed        []bool
	firstArguments map[int][]string
}

func (s selector) clone() selector {
	s.keys, s.channels, s.commands = slices.Clip(s.keys), slices.Clip(s.channels), slices.Clip(s.commands)
	return s
}

func (s *selector) apply(rule string, v *vocabulary) error {
	switch word := lower(rule); word {
	case "allkeys", "~*", "resetkeys":
		s.allKeys, s.keys = word != "resetkeys", nil
	case "allchannels", "&*", "resetchannels":
		s.allChannels, s.channels = word != "resetchannels", nil
	case "allcommands", "+@all":
		s.allCommands, s.commands = true, nil
	case "nocommands", "-@all":
		s.allCommands, s.commands = false, nil
	default:
		return s.add(rule, v)
	}
	return nil
}

func (s *selector) add(rule string, v *vocabulary) error {
	switch rule[0] {
	case '~', '%':
		if s.allKeys {
			return errAfterAllKeys
		}
		pattern, err := parseKeyPattern(rule)
		s.keys = append(s.keys, pattern)
		return err
	case '&':
		if s.allChannels {
			return errAfterAllChannels
		}
		pattern, err := parseGlob(rule[1:])
		s.channels = append(s.channels, pattern)
		return err
	case '+', '-':
		parsed, err := v.parse(rule)
		s.commands = append(s.commands, parsed)
		return err
	}
	return errSyntax
}

var grantsByPrefix = map[string]permission{"": read | write, "%r": read, "%w": write, "%rw": read | write, "%wr": read | write}

func parseKeyPattern(rule string) (keyPattern, error) {
	prefix, text, _ := strings.Cut(rule, "~")
	grants, valid := grantsByPrefix[lower(prefix)]
	if !valid {
		return keyPattern{}, errSyntax
	}
	pattern, err := parseGlob(text)
	return keyPattern{pattern, grants}, err
}

func parseGlob(text string) (*glob.Pattern, error) {
	if strings.ContainsAny(text, separators) {
		return nil, errSyntax
	}
	return glob.Compile([]byte(text))
}

// settle folds repeated rules, and works out the commands that they allow.
func (s *selector) settle(v *vocabulary) {
	s.keys, s.channels, s.commands = mergeKeys(s.keys), distinct(s.channels, (*glob.Pattern).String), dropOverridden(s.commands)
	s.allowed, s.firstArguments = slices.Repeat([]bool{s.allCommands}, len(v.entries)), map[int][]string{}
	for _, rule := range s.commands {
		if rule.byArgument {
			name, argument, _ := strings.Cut(rule.name, "|")
			for _, i := range v.covered[name] {
				s.firstArguments[i] = append(s.firstArguments[i], argument)
			}
		}
		for _, i := range v.covered[rule.name] {
			s.allowed[i] = rule.allows
			delete(s.firstArguments, i)
		}
	}
}

func mergeKeys(patterns []keyPattern) (merged []keyPattern) {
	at := map[string]int{}
	for _, p := range patterns {
		if i, seen := at[p.glob.String()]; seen {
			merged[i].grants |= p.grants
		} else {
			at[p.glob.String()], merged = len(merged), append(merged, p)
		}
	}
	return merged
}

func distinct[T any, K comparable](all []T, name func(T) K) (firsts []T) {
	seen := map[K]bool{}
	for _, item := range all {
		if !seen[name(item)] {
			seen[name(item)], firsts = true, append(firsts, item)
		}
	}
	return firsts
}

// dropOverridden leaves out the rules whose name, or its parent, comes again later.
func dropOverridden(rules []commandRule) (kept []commandRule) {
	seen := map[string]bool{}
	for _, rule := range slices.Backward(rules) {
		if parent, _, _ := strings.Cut(rule.name, "|"); !seen[rule.name] && !seen[parent] {
			seen[rule.name], kept = true, append(kept, rule)
		}
	}
	slices.Reverse(kept)
	return kept
}
