package resp

// Raw returns the bytes between two offsets of the latest call of Next.
func (l *LogReader) Raw(from, to int64) []byte {
	return l.reader.buffer[from-l.dropped : to-l.dropped]
}
