package acl

import (
	"encoding/hex"
	"slices"
	"strings"

	"github.com/bitloom/bitloom/internal/net/resp"
)

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

// words returns rules that lead to r from a new user, whatever acl-pubsub-default says.
func (r *rules) words() []string {
	words := r.flags()
	for _, hash := range r.hashes() {
		words = append(words, "#"+hash)
	}
	words = append(words, r.selectors[0].words()...)
	for _, s := range r.selectors[1:] {
		words = append(words, fields("("+strings.Join(s.words(), " ")+")")...)
	}
	return words
}

func (r *rules) flags() []string {
	flags := []string{either(r.enabled, "on", "off")}
	if r.noPassword {
		flags = append(flags, "nopass")
	}
	return append(flags, either(r.skipsSanitizing, "skip-sanitize-payload", "sanitize-payload"))
}

func (r *rules) hashes() (hashes []string) {
	for _, hash := range r.passwords {
		hashes = append(hashes, hex.EncodeToString(hash[:]))
	}
	return hashes
}

func (s *selector) words() []string {
	words := s.keyWords()
	if !s.allChannels {
		words = append(words, "resetchannels")
	}
	return slices.Concat(words, s.channelWords(), s.commandWords())
}

var keyPrefixes = [...]string{read: "%R~", write: "%W~", read | write: "~"}

func (s *selector) keyWords() (words []string) {
	if s.allKeys {
		return []string{"~*"}
	}
	for _, p := range s.keys {
		word := keyPrefixes[p.grants] + p.glob.String()
		if word == "~*" && len(s.keys) > 1 { // which would drop the patterns before it, and refuse those after
			word = "%RW~*"
		}
		words = append(words, word)
	}
	return words
}

func (s *selector) channelWords() (words []string) {
	if s.allChannels {
		return []string{"&*"}
	}
	for _, pattern := range s.channels {
		words = append(words, "&"+pattern.String())
	}
	return words
}

func (s *selector) commandWords() []string {
	words := []string{either(s.allCommands, "+@all", "-@all")}
	for _, rule := range s.commands {
		words = append(words, either(rule.allows, "+", "-")+rule.name)
	}
	return words
}

// reply answers ACL GETUSER.
func (r *rules) reply(w *resp.Writer) {
	w.Map(6)
	w.BulkString("flags")
	replyTexts(w, w.Set, r.flags())
	w.BulkString("passwords")
	replyTexts(w, w.Array, r.hashes())
	r.selectors[0].reply(w)
	w.BulkString("selectors")
	w.Array(len(r.selectors) - 1)
	for _, s := range r.selectors[1:] {
		w.Map(3)
		s.reply(w)
	}
}

func (s *selector) reply(w *resp.Writer) {
	replyField(w, "commands", strings.Join(s.commandWords(), " "))
	replyField(w, "keys", strings.Join(s.keyWords(), " "))
	replyField(w, "channels", strings.Join(s.channelWords(), " "))
}

func replyField(w *resp.Writer, name, value string) {
	w.BulkString(name)
	w.BulkString(value)
}

func replyTexts(w *resp.Writer, header func(length int), texts []string) {
	header(len(texts))
	for _, text := range texts {
		w.BulkString(text)
	}
}
