package acl

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"slices"
	"strings"
)

type digest = [sha256.Size]byte

// rules are all that is known of a user. Once in use they never change.
type rules struct {
	enabled, noPassword bool
	skipsSanitizing     bool // only reported: every payload is checked
	passwords           []digest
	selectors           []selector // the first is the one outside parentheses
	unrestricted        bool
}

// An editor applies rules, under the settings of one moment.
type editor struct {
	*vocabulary
	blank selector // as acl-pubsub-default has it
}

func (e editor) newRules() *rules { return &rules{selectors: []selector{e.blank}} }

// edit returns what the words make of old, which stays as it is.
func (e editor) edit(old *rules, words ...string) (*rules, error) {
	groups, err := groupSelectors(words)
	if err != nil {
		return nil, err
	}
	r, number := *old, 1
	r.passwords, r.selectors = slices.Clone(r.passwords), slices.Clone(r.selectors)
	r.selectors[0] = r.selectors[0].clone()
	for _, group := range groups {
		rule := strings.Join(group, " ")
		if err := e.apply(&r, rule); err != nil {
			return nil, &ruleError{rule, number, err}
		}
		number += len(group)
	}
	root := &r.selectors[0]
	root.settle(e.vocabulary)
	r.passwords = distinct(r.passwords, func(d digest) digest { return d })
	r.unrestricted = root.allKeys && root.allChannels && root.allCommands && len(root.commands) == 0
	return &r, nil
}

// groupSelectors gathers the words from one that opens a parenthesis to one that closes it.
func groupSelectors(words []string) (groups [][]string, err error) {
	for at := 0; at < len(words); {
		length := 1
		if strings.HasPrefix(words[at], "(") {
			if length += slices.IndexFunc(words[at:], closesSelector); length == 0 {
				return nil, &ruleError{words[at], at + 1, errUnmatched}
			}
		}
		groups, at = append(groups, words[at:at+length]), at+length
	}
	return groups, nil
}

func closesSelector(word string) bool { return strings.HasSuffix(word, ")") }

func (e editor) apply(r *rules, rule string) error {
	switch word := lower(rule); {
	case word == "":
	case word == "on", word == "off":
		r.enabled = word == "on"
	case word == "nopass", word == "resetpass":
		r.noPassword, r.passwords = word == "nopass", nil
	case word == "sanitize-payload", word == "skip-sanitize-payload":
		r.skipsSanitizing = word != "sanitize-payload"
	case word == "clearselectors":
		r.selectors = r.selectors[:1]
	case word == "reset":
		*r = *e.newRules()
	case isSecret(rule):
		return r.applyPassword(rule[0], rule[1:])
	case rule[0] == '(':
		return e.addSelector(r, rule[1:len(rule)-1])
	default:
		return r.selectors[0].apply(rule, e.vocabulary)
	}
	return nil
}

func (e editor) addSelector(r *rules, text string) error {
	s := e.blank
	for _, rule := range fields(text) {
		if err := s.apply(rule, e.vocabulary); err != nil {
			return err
		}
		if closesSelector(rule) { // in a file it would end the selector
			return errSyntax
		}
	}
	s.settle(e.vocabulary)
	r.selectors = append(r.selectors, s)
	return nil
}

func (r *rules) applyPassword(operator byte, text string) error {
	hash := sha256.Sum256([]byte(text))
	if operator == '#' || operator == '!' {
		decoded, err := hex.DecodeString(text)
		if err != nil || len(decoded) != len(hash) || text != lower(text) {
			return errHash
		}
		hash = digest(decoded)
	}
	switch {
	case operator == '>' || operator == '#':
		r.noPassword, r.passwords = false, append(r.passwords, hash)
	case slices.Contains(r.passwords, hash):
		r.passwords = slices.DeleteFunc(r.passwords, func(other digest) bool { return other == hash })
	default:
		return errNoSuchPassword
	}
	return nil
}

// accepts compares digests, so that its time tells nothing of a password, not even its length.
func (r *rules) accepts(password []byte) bool {
	given, matches := sha256.Sum256(password), 0
	for _, wanted := range r.passwords {
		matches += subtle.ConstantTimeCompare(given[:], wanted[:])
	}
	return r.enabled && (r.noPassword || matches > 0)
}
