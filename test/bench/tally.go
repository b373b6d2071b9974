package main

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"strconv"
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	crlf       = []byte("\r\n")
)

// A tally counts and digests one connection's RESP2 replies, however the
// stream is cut up, without building them.
type tally struct {
	owed    int    // values still to come, elements of open arrays included
	skip    int    // bytes left of a bulk string
	partial []byte // a line whose end has not arrived
	digest  uint32
}

func (t *tally) expect(replies int) { t.owed += replies }

func (t *tally) settled() bool { return t.owed == 0 && t.skip == 0 }

// feed takes the next bytes. It fails on an error reply, at any depth, and on
// a reply that nobody asked for.
func (t *tally) feed(b []byte) error {
	t.digest = crc32.Update(t.digest, castagnoli, b)
	for {
		skipped := min(t.skip, len(b))
		t.skip -= skipped
		b = b[skipped:]
		if len(b) == 0 {
			return nil
		}
		if t.owed == 0 {
			return fmt.Errorf("surplus reply %.40q", b)
		}
		end := bytes.IndexByte(b, '\n') + 1
		if end == 0 {
			t.partial = append(t.partial, b...)
			return nil
		}
		line := b[:end]
		b = b[end:]
		if len(t.partial) > 0 {
			line, t.partial = append(t.partial, line...), nil
		}
		t.owed--
		if line[0] != ':' && line[0] != '+' {
			if err := t.open(line); err != nil {
				return err
			}
		}
	}
}

// open notes what follows the header of an array or a bulk string.
func (t *tally) open(line []byte) error {
	kind, text := line[0], bytes.TrimSpace(line[1:])
	if kind == '-' {
		return fmt.Errorf("error reply: %s", text)
	}
	n, err := strconv.Atoi(string(text))
	switch {
	case err != nil || kind != '*' && kind != '$':
		return fmt.Errorf("malformed reply %.40q", line)
	case n < 0: // null
	case kind == '*':
		t.owed += n
	default:
		t.skip = n + len(crlf)
	}
	return nil
}
