package simd

// BooleanAhead is Boolean for two sources. Meanwhile it starts loading half as many bytes from ahead
// on, which need not exist. So a caller that computes between its reads can keep memory busy.
func BooleanAhead(op BoolOp, dst, first, second []byte, ahead *byte) int {
	if ahead == nil || len(dst) == 0 || wholeStrips(len(dst)) < len(dst) {
		return Boolean(op, dst, first, second)
	}
	return booleanAhead(op, dst, first[:len(dst)], [][]byte{second[:len(dst)]}, ahead)
}
