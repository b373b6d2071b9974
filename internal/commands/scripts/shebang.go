package scripts

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/resp"
)

// flags are what a function declares, or a script in a first line such as "#!lua flags=no-writes".
type flags uint8

// The flags in flagNames come first.
const (
	noWrites flags = 1 << iota
	allowOOM
	_
	noCluster
	allowCrossSlot
	// declared is set even if no flag is.
	declared flags = 1 << len(flagNames)
)

var flagNames = [...]string{"no-writes", "allow-oom", "allow-stale", "no-cluster", "allow-cross-slot-keys"}

// add reports whether there is such a flag.
func (f *flags) add(name string) bool {
	i := slices.Index(flagNames[:], name)
	if i >= 0 {
		*f |= 1 << i
	}
	return i >= 0
}

func (f flags) names() (names []string) {
	for i, name := range flagNames {
		if f&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// cutShebang returns the rest of the source with the line break, so that lines keep their numbers.
func cutShebang(source []byte) (s flags, body []byte, err error) {
	if !bytes.HasPrefix(source, []byte("#!")) {
		return s, source, nil
	}
	line, _, found := bytes.Cut(source, []byte("\n"))
	if !found {
		return s, nil, command.Error("ERR Invalid script shebang")
	}
	for word := range bytes.FieldsSeq(line) {
		list, isFlags := bytes.CutPrefix(word, []byte("flags="))
		switch {
		case s == 0 && string(word) != "#!lua":
			err = command.Errorf("ERR Unexpected engine in script shebang: %s", command.Excerpt(word))
		case s != 0 && !isFlags:
			err = command.Errorf("ERR Unknown lua shebang option: %s", command.Excerpt(word))
		case isFlags && len(list) > 0:
			err = s.parse(list)
		}
		if s |= declared; err != nil {
			return s, nil, err
		}
	}
	return s, source[len(line):], nil
}

func (f *flags) parse(list []byte) error {
	for name := range bytes.SplitSeq(list, []byte(",")) {
		if !f.add(view(name)) {
			return command.Errorf("ERR Unexpected flag in script shebang: %s", command.Excerpt(name))
		}
	}
	return nil
}

// cutMetadata is cutShebang for a library, which starts "#!lua name=mylib".
func cutMetadata(source []byte) (name string, body []byte, err error) {
	if !bytes.HasPrefix(source, []byte("#!")) {
		return "", nil, command.Error("ERR Missing library metadata")
	}
	line, _, found := bytes.Cut(source, []byte("\n"))
	if !found || len(line) > maxMetadata {
		return "", nil, errMetadata
	}
	words, err := resp.SplitWords(line)
	if err != nil {
		return "", nil, errMetadata
	}
	const option = "name="
	for i, word := range words[1:] {
		if !command.IsWord(word[:min(len(word), len(option))], option) {
			return "", nil, command.Errorf("ERR Invalid metadata value given: %s", command.Excerpt(word))
		} else if i > 0 {
			return "", nil, command.Error("ERR Invalid metadata value, name argument was given multiple times")
		}
		name = string(word[len(option):])
	}
	switch engine := words[0][len("#!"):]; {
	case len(words) == 1:
		err = command.Error("ERR Library name was not given")
	case !validName.MatchString(name):
		err = command.Error("ERR " + nameRule)
	case !command.IsWord(engine, "lua"):
		err = command.Errorf("ERR Engine '%s' not found", command.Excerpt(engine))
	}
	return name, source[len(line):], err
}

const (
	maxMetadata               = 64 << 10
	errMetadata command.Error = "ERR Invalid library metadata"
	nameRule                  = "Library names can only contain letters, numbers, or underscores(_) and must be at least one character long"
)

// validName is for libraries and functions.
var validName = regexp.MustCompile(`^\w+$`)
