package rdb

import (
	"fmt"
	"io"

	"github.com/bitloom/bitloom/internal/store/table"
)

// WriteBulk writes a payload, such as that of WritePayload, as a bulk string of RESP.
// It encodes the value twice, first only for its length, so that it is never whole in memory.
func WriteBulk(w io.Writer, item table.Item, write func(io.Writer, table.Item) error) (written int64, err error) {
	var length Counter
	if err := write(&length, item); err != nil {
		return 0, err
	}
	head, err := fmt.Fprintf(w, "$%d\r\n", length)
	if err == nil {
		err = write(w, item)
	}
	if err != nil {
		return int64(head), err
	}
	tail, err := io.WriteString(w, "\r\n")
	return int64(head + int(length) + tail), err
}

// A Counter is a writer that only measures.
type Counter int

func (c *Counter) Write(p []byte) (int, error) {
	*c += Counter(len(p))
	return len(p), nil
}
