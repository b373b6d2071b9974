package aof

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bitloom/bitloom/internal/resp"
)

var errLine = errors.New(`expected "file <name> seq <number> type <b, i or h>"`)

// A manifestParser is stricter than Redis. A manifest has no checksum, and one wrong
// byte could otherwise leave a whole file out of the log.
type manifestParser struct {
	Dir
	parts   Manifest
	oldBase bool // a base has been listed as history
}

func (d Dir) parseManifest(text []byte) (Manifest, error) {
	p, offset := manifestParser{Dir: d}, 0
	for line := range bytes.Lines(text) {
		if err := p.add(line); err != nil {
			return nil, fmt.Errorf("at offset %d: %w", offset, err)
		}
		offset += len(line)
	}
	if len(p.parts) == 0 || len(text) == maxManifestLen {
		return nil, fmt.Errorf("at offset %d: the manifest lists no file, or is too long", offset)
	}
	return p.parts, nil
}

func (p *manifestParser) add(line []byte) error {
	if len(bytes.TrimSpace(line)) == 0 || line[0] == '#' && !bytes.HasPrefix(line, []byte("#ile ")) {
		return nil
	}
	fields := fieldsOf(line)
	name, kind := fields["file"], fields["type"]
	seq, _ := strconv.ParseInt(fields["seq"], 10, 62)
	part := Part{Path: filepath.Join(p.Path, name), Seq: seq, Base: kind == "b"}
	switch last := len(p.parts) - 1; {
	case seq <= 0 || name != filepath.Base(name) || filepath.Dir(part.Path) != p.Path || kind != "b" && kind != "i" && kind != "h":
		return errLine
	case p.seqOf(name) != 0 && (p.seqOf(name) != seq || kind != "h" && part.Base == isIncrement(name)):
		return errors.New("the file's name disagrees with its number or type")
	case kind == "h" && isIncrement(name) && !p.oldBase:
		return errors.New("an incremental file is listed as history, but its base is not")
	case kind == "h": // Redis had yet to delete it
		p.oldBase = true
	case part.Base && last >= 0 && p.parts[0].Base:
		return errors.New("a second base file")
	case part.Base:
		p.parts = slices.Insert(p.parts, 0, part)
	case last >= 0 && !p.parts[last].Base && seq <= p.parts[last].Seq:
		return errors.New("incremental files out of order")
	default:
		p.parts = append(p.parts, part)
	}
	return nil
}

// fieldsOf returns none unless the line is pairs, each of another name.
func fieldsOf(line []byte) map[string]string {
	words, _ := resp.SplitWords(line)
	fields := map[string]string{}
	for i := 1; i < len(words); i += 2 {
		fields[strings.ToLower(string(words[i-1]))] = string(words[i])
	}
	if 2*len(fields) != len(words) {
		return nil
	}
	return fields
}
