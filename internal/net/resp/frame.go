package resp

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
)

const (
	// maxLineLen bounds an inline command and the line that holds a length.
	maxLineLen = 64 << 10

	// Enough for HELLO and AUTH.
	maxAnonymousArgs    = 10
	maxAnonymousBulkLen = 16 << 10
)

// Limits bound what a Reader accepts.
type Limits struct {
	BulkLen int
	// Anonymous is for a client that has yet to give the password.
	Anonymous bool
}

// A ProtocolError is input that cannot be framed. The connection must close.
type ProtocolError string

func (e ProtocolError) Error() string { return "ERR Protocol error: " + string(e) }

// A frame is the progress of checking one array of bulk strings. It resumes where
// it stopped, so a frame that arrives in pieces is still read only once.
type frame struct {
	end     int // of the elements seen so far; beyond the input while one is arriving
	count   int
	missing int
}

// scan reports whether input, which starts with '*', holds the whole frame.
func (f *frame) scan(input []byte, limits Limits) (whole bool, err error) {
	end, missing := f.end, f.missing
	if end == 0 {
		count, next, valid := readLength(input, 1)
		if next == 0 {
			return false, unfinishedLine(input, "too big mbulk count string")
		}
		if !valid || count > math.MaxInt32 {
			return false, ProtocolError("invalid multibulk length")
		}
		if limits.Anonymous && count > maxAnonymousArgs {
			return false, ProtocolError("unauthenticated multibulk length")
		}
		f.count = int(max(count, 0))
		end, missing = next, f.count
	}
	for ; missing > 0 && end < len(input); missing-- {
		if input[end] != '$' {
			return false, ProtocolError(fmt.Sprintf("expected '$', got '%s'", input[end:end+1]))
		}
		length, next, valid := readLength(input, end+1)
		if next == 0 {
			err = unfinishedLine(input[end:], "too big bulk count string")
			break
		}
		if !valid || uint64(length) > uint64(limits.BulkLen) {
			return false, ProtocolError("invalid bulk length")
		}
		if limits.Anonymous && length > maxAnonymousBulkLen {
			return false, ProtocolError("unauthenticated bulk length")
		}
		end = next + int(length) + len("\r\n")
	}
	f.end, f.missing = end, missing
	return missing == 0 && end <= len(input), err
}

// splitUsual appends the arguments of a frame of the usual kind to args, and returns its
// length: it is all there, args has room for it, and no argument is over maxUsualLen.
// Checking such a frame is all the work of decoding it. For any other, the length is zero.
func splitUsual(args [][]byte, input []byte) (extended [][]byte, length int) {
	count, at, valid := readLength(input, 1)
	if !valid || count <= 0 || count > int64(cap(args)-len(args)) {
		return args, 0
	}
	extended = args[:len(args)+int(count)]
	at -= len("\r\n") // so that one load checks the end of a line, and all of the next
	for i := len(args); i < len(extended); i++ {
		if at+8 > len(input) {
			return args, 0
		}
		text := le.Uint64(input[at:])
		if text&0xffffff != crlf|'$'<<16 {
			return args, 0
		}
		length, lineLen := smallNumber(uint32(text >> 24))
		if length < 0 {
			long, next, valid := readLength(input, at+3)
			if !valid || uint64(long) > maxUsualLen {
				return args, 0
			}
			length, lineLen = int(long), next-at-2
		}
		start := at + 2 + lineLen
		if at = start + length; at+2 > len(input) {
			return args, 0
		}
		extended[i] = input[start:at:at]
	}
	if le.Uint16(input[at:]) != crlf {
		return args, 0
	}
	return extended, at + 2
}

const (
	maxUsualLen  = 16 << 10 // below the least that proto-max-bulk-len can be
	smallLineLen = len("$99\r\n")
	crlf         = '\r' | '\n'<<8
)

var le = binary.LittleEndian

// smallNumber reads one or two digits and a line end from four bytes, or returns -1.
func smallNumber(text uint32) (n, lineLen int) {
	first, second := byte(text)-'0', byte(text>>8)-'0'
	if first <= 9 && uint16(text>>8) == crlf {
		return int(first), smallLineLen - 1
	}
	if first-1 <= 8 && second <= 9 && text>>16 == crlf {
		return int(first*10 + second), smallLineLen
	}
	return -1, 0
}

// readLength reads the number on the line at input[at:]. The next line starts at
// next, which is zero if this one has not ended.
func readLength(input []byte, at int) (n int64, next int, valid bool) {
	if at+4 <= len(input) {
		if n, lineLen := smallNumber(le.Uint32(input[at:])); n >= 0 {
			return int64(n), at + lineLen - 1, true
		}
	}
	digits := bytes.IndexByte(input[at:], '\r')
	next = at + digits + len("\r\n")
	if digits < 0 || next > len(input) {
		return 0, 0, false
	}
	n, valid = ParseInt(input[at : at+digits])
	return n, next, valid && input[next-1] == '\n'
}

// unfinishedLine returns tooLong if there is no use in waiting for the line's end.
func unfinishedLine(line []byte, tooLong ProtocolError) error {
	if len(line) > maxLineLen {
		return tooLong
	}
	return nil
}
