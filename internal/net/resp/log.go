package resp

import (
	"bytes"
	"io"
)

// MaxPayloadLen is the longest argument that another server may send. It allows for the longest string's DUMP payload.
const MaxPayloadLen = 1 << 30

// A LogReader reads an append-only file, which has comment lines but no inline
// commands, and knows where each command starts.
type LogReader struct {
	reader  Reader
	dropped int64 // bytes before the buffer
	offsets []int64
}

// NewLogReader is NewReader for a log.
func NewLogReader(source io.Reader, resize func(held int) error) *LogReader {
	return &LogReader{reader: Reader{Limits: Limits{BulkLen: MaxPayloadLen}, source: source, resize: resize}}
}

// Fill reads more of the file.
func (l *LogReader) Fill() error {
	read := l.dropped + int64(l.reader.start)
	err := l.reader.Fill()
	l.dropped = read - int64(l.reader.start)
	return err
}

// Next is Reader.Next. It also returns the offset of each command, and of what follows the last.
func (l *LogReader) Next(limit int) (commands [][][]byte, offsets []int64, err error) {
	r := &l.reader
	r.args, r.commands, l.offsets = r.args[:0], r.commands[:0], l.offsets[:0]
	start := r.start
	for ; len(r.commands) < limit && start < len(r.buffer); start = r.start {
		var args [][]byte
		switch input := r.buffer[start:]; input[0] {
		case '*':
			if args, err = r.nextFrame(input); err == nil && r.start > start && len(args) == 0 {
				err = ProtocolError("a command with no name")
			}
		case '#':
			r.start += bytes.IndexByte(input, '\n') + 1
		default:
			err = ProtocolError("expected '*'")
		}
		if err != nil || r.start == start {
			break
		}
		if len(args) > 0 {
			r.commands, l.offsets = append(r.commands, args), append(l.offsets, l.dropped+int64(start))
		}
	}
	l.offsets = append(l.offsets, l.dropped+int64(start))
	return r.commands, l.offsets, err
}

// HidesCommands tells a damaged length from a record that the end of the file cut
// short: what the length seems to cover ends with a whole command, and at most a torn one.
func (l *LogReader) HidesCommands() bool {
	unread := l.reader.buffer[l.reader.start:]
	end := len(unread)
	for range 2 {
		start := bytes.LastIndex(unread[:end], []byte("\r\n*"))
		if start < 0 {
			break
		}
		start += len("\r\n")
		var f frame
		if whole, _ := f.scan(unread[start:end], l.reader.Limits); whole && f.count > 0 && start+f.end == end {
			return true
		}
		end = start
	}
	return false
}

// Raw returns the bytes between two offsets of the latest call of Next.
func (l *LogReader) Raw(from, to int64) []byte {
	return l.reader.buffer[from-l.dropped : to-l.dropped]
}
