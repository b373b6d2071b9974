package syntax

import (
	"strconv"
	"strings"

	"github.com/bitloom/bitloom/internal/base/glob"
	"github.com/bitloom/bitloom/internal/command"
)

// maxScanCount bounds one reply. COUNT is only a hint, so clients go on from its cursor.
const maxScanCount = 1 << 22

// ErrNoValues is the reply to NOVALUES outside HSCAN.
const ErrNoValues command.Error = "ERR NOVALUES option can only be used in HSCAN"

// A Scan holds the arguments that SCAN and its relatives share.
type Scan struct {
	Cursor  uint64
	Count   int
	pattern *glob.Pattern
}

// NewScan returns the default options.
func NewScan(cursor uint64) Scan { return Scan{Cursor: cursor, Count: 10} }

// Cursor reads a scan's cursor.
func Cursor(a *command.Args) uint64 {
	cursor, err := strconv.ParseUint(strings.TrimPrefix(strings.TrimLeft(string(a.Bytes()), " "), "+"), 10, 64)
	if err != nil {
		a.Fail(command.Error("ERR invalid cursor"))
	}
	return cursor
}

// ParseOption reads MATCH or COUNT. Anything else is a syntax error.
func (s *Scan) ParseOption(a *command.Args) {
	switch {
	case a.Word("MATCH"):
		var err error
		if s.pattern, err = glob.Compile(a.Bytes()); err != nil {
			a.Fail(err)
		}
	case a.Word("COUNT"):
		if s.Count = int(min(a.Int(), maxScanCount)); s.Count < 1 {
			a.Fail(command.ErrSyntax)
		}
	default:
		a.Fail(command.ErrSyntax)
	}
}

// Matches reports whether name matches the pattern, if there is one.
func (s *Scan) Matches(name []byte) bool { return s.pattern == nil || s.pattern.Match(name) }

// ReplyCursor starts a scan's reply, which an array of elements must complete.
func ReplyCursor(c *command.Call, next uint64) {
	var digits [20]byte
	c.Reply.Array(2)
	c.Reply.Bulk(strconv.AppendUint(digits[:0], next, 10))
}

// Fit lowers Count until there is memory to collect so many entries, out of at most most.
func (s *Scan) Fit(c *command.Call, most int, entrySize uintptr) {
	const copies = 3 // of a slice that append is growing
	for c.Tx.Hold(copies*min(s.Count, most)*int(entrySize)) != nil {
		s.Count = min(s.Count, most) / 2
	}
}
