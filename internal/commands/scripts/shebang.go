package scripts

import (
	"bytes"

	"github.com/bitloom/bitloom/internal/command"
)

// A shebang is what a script declares in a first line such as "#!lua flags=no-writes".
type shebang struct {
	declared, noWrites, allowOOM bool
}

// cutShebang returns the rest of the source with the line break, so that lines keep their numbers.
func cutShebang(source []byte) (s shebang, body []byte, err error) {
	if !bytes.HasPrefix(source, []byte("#!")) {
		return s, source, nil
	}
	line, _, found := bytes.Cut(source, []byte("\n"))
	if !found {
		return s, nil, command.Error("ERR Invalid script shebang")
	}
	for word := range bytes.FieldsSeq(line) {
		flags, isFlags := bytes.CutPrefix(word, []byte("flags="))
		switch {
		case !s.declared && string(word) != "#!lua":
			err = command.Errorf("ERR Unexpected engine in script shebang: %s", command.Excerpt(word))
		case s.declared && !isFlags:
			err = command.Errorf("ERR Unknown lua shebang option: %s", command.Excerpt(word))
		case isFlags && len(flags) > 0:
			err = s.parseFlags(flags)
		}
		if s.declared = true; err != nil {
			return s, nil, err
		}
	}
	return s, source[len(line):], nil
}

func (s *shebang) parseFlags(flags []byte) error {
	for flag := range bytes.SplitSeq(flags, []byte(",")) {
		switch string(flag) {
		case "no-writes":
			s.noWrites = true
		case "allow-oom":
			s.allowOOM = true
		case "allow-stale", "no-cluster", "allow-cross-slot-keys":
		default:
			return command.Errorf("ERR Unexpected flag in script shebang: %s", command.Excerpt(flag))
		}
	}
	return nil
}
