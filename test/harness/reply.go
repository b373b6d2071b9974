package harness

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// A Reply is one RESP2 or RESP3 value.
type Reply struct {
	Raw   string  // its exact bytes
	Text  string  // a string's contents, or the rest of any other value's first line
	Elems []Reply // an aggregate's elements; a map's keys and values alternate
}

// Kind returns the type byte, such as '$' for a bulk string or '>' for a push.
func (r Reply) Kind() byte { return r.Raw[0] }

// IsNull reports whether r is a null of either protocol.
func (r Reply) IsNull() bool { return r.Raw == "_\r\n" || r.Raw == "$-1\r\n" || r.Raw == "*-1\r\n" }

// Err returns an error reply as an error, and nil for any other reply.
func (r Reply) Err() error {
	if r.Kind() == '-' || r.Kind() == '!' {
		return errors.New(r.Text)
	}
	return nil
}

// Int returns the value of an integer reply.
func (r Reply) Int() (int64, error) {
	if r.Kind() != ':' {
		return 0, fmt.Errorf("not an integer: %.100q", r.Raw)
	}
	return strconv.ParseInt(r.Text, 10, 64)
}

// Texts returns the Text of each element.
func (r Reply) Texts() []string {
	texts := make([]string, len(r.Elems))
	for i, elem := range r.Elems {
		texts[i] = elem.Text
	}
	return texts
}

// Unordered returns r's bytes with its elements sorted, or its pairs if it is a map, so that replies
// which differ only in order compare equal.
func (r Reply) Unordered() string {
	if len(r.Elems) == 0 {
		return r.Raw
	}
	var entries []string
	for entry := range slices.Chunk(r.Elems, elemsPerEntry(r.Kind())) {
		entries = append(entries, joinRaw("", entry))
	}
	slices.Sort(entries)
	return string(r.Kind()) + r.Text + "\r\n" + strings.Join(entries, "")
}

// ReadReply reads one value, and refuses any that is not strictly well-formed.
func ReadReply(in *bufio.Reader) (Reply, error) {
	line, err := in.ReadString('\n')
	if err != nil && line == "" {
		return Reply{}, err
	}
	if len(line) < 3 || !strings.HasSuffix(line, "\r\n") {
		return Reply{}, fmt.Errorf("malformed reply line %.100q", line)
	}
	head := Reply{Raw: line, Text: line[1 : len(line)-2]}
	if head.IsNull() {
		return Reply{Raw: line}, nil
	}
	if strings.IndexByte("+-:,#(", head.Kind()) >= 0 {
		return head, nil
	}
	n, err := strconv.ParseUint(head.Text, 10, 31)
	if err != nil {
		return Reply{}, fmt.Errorf("malformed reply length %.100q", line)
	}
	switch head.Kind() {
	case '$', '=', '!':
		return readString(in, line, int(n))
	case '*', '~', '%', '>':
		return readElems(in, head, int(n)*elemsPerEntry(head.Kind()))
	}
	return Reply{}, fmt.Errorf("unknown reply type %.100q", line)
}

func readString(in *bufio.Reader, line string, n int) (Reply, error) {
	var buf strings.Builder
	buf.Grow(len(line) + n + 2)
	buf.WriteString(line)
	if _, err := io.CopyN(&buf, in, int64(n)+2); err != nil {
		return Reply{}, cutShort(err)
	}
	raw := buf.String()
	text, ok := strings.CutSuffix(raw[len(line):], "\r\n")
	if !ok {
		return Reply{}, fmt.Errorf("string longer than its length: %.100q", raw)
	}
	return Reply{Raw: raw, Text: text}, nil
}

func readElems(in *bufio.Reader, r Reply, n int) (Reply, error) {
	for range n {
		elem, err := ReadReply(in)
		if err != nil {
			return Reply{}, cutShort(err)
		}
		r.Elems = append(r.Elems, elem)
	}
	r.Raw = joinRaw(r.Raw, r.Elems)
	return r, nil
}

func cutShort(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

func elemsPerEntry(kind byte) int {
	if kind == '%' {
		return 2
	}
	return 1
}

func joinRaw(prefix string, replies []Reply) string {
	parts := []string{prefix}
	for _, r := range replies {
		parts = append(parts, r.Raw)
	}
	return strings.Join(parts, "")
}
