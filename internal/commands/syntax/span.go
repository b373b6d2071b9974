package syntax

// Span resolves the inclusive indexes of GETRANGE and BITCOUNT, where negative ones
// count from the end, to a half-open range within length.
func Span(start, end, length int64) (from, to int64) {
	if start < 0 && end < 0 && start > end {
		return 0, 0
	}
	return ClampedSpan(start, end, length)
}

// ClampedSpan is Span as BITPOS has it: any two indexes before the start mean the first element.
func ClampedSpan(start, end, length int64) (from, to int64) {
	if start < 0 {
		start = max(start+length, 0)
	}
	if end < 0 {
		end = max(end+length, 0)
	}
	if end = min(end, length-1); start > end {
		return 0, 0
	}
	return start, end + 1
}
