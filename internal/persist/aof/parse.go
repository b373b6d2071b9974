package aof

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bitloom/bitloom/internal/net/resp"
)

var errLine = errors.New(`expected "file <name> seq <number> type <b, i or h>"`)

// A manifestParser is stricter than Redis. A manifest has no checksum, and one wrong
// byte could otherwise leave a whole file out of the log.
type manifestParser struct {
	Dir
	parts   Manifest
	offset  int   // of the current line
	retired int64 // the highest number of an incremental file in the history
	// Redis lists each rewrite's old incremental files and then its old base. This
	// is the offset of the last such file while its base is still to come, or -1.
	baseless int
}

// parseManifest also returns the highest number of an incremental file that is history.
func (d Dir) parseManifest(text []byte) (m Manifest, retired int64, err error) {
	p := manifestParser{Dir: d, baseless: -1}
	for line := range bytes.Lines(text) {
		if err := p.add(line); err != nil {
			return nil, 0, fmt.Errorf("at offset %d: %w", p.offset, err)
		}
		p.offset += len(line)
	}
	if p.baseless >= 0 {
		return nil, 0, fmt.Errorf("at offset %d: an incremental file is listed as history, but its base is not", p.baseless)
	}
	if len(p.parts) == 0 || len(text) == maxManifestLen {
		return nil, 0, fmt.Errorf("at offset %d: the manifest lists no file, or is too long", p.offset)
	}
	return p.parts, p.retired, nil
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
	case kind == "h" && isIncrement(name): // Redis had yet to delete it
		p.retired, p.baseless = max(p.retired, seq), p.offset
	case kind == "h":
		p.baseless = -1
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
