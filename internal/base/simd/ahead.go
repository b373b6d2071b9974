package simd

// BooleanAhead is Boolean for two sources. Meanwhile it starts loading half as many bytes from ahead
// on, which need not exist. So a caller that computes between its reads can keep memory busy.
func BooleanAhead(op BoolOp, dst, first, second []byte, ahead *byte) int {
	if ahead == nil || len(dst) == 0 || wholeStrips(len(dst)) < len(dst) {
		return Boolean(op, dst, first, second)
	}
	return booleanAhead(op, dst, first[:len(dst)], [][]byte{second[:len(dst)]}, ahead)
}

// GrowAndCount sets in dst the bits of added, and returns how many bits are then
// in dst or in other. It loads ahead as BooleanAhead does.
func GrowAndCount(dst, added, other []byte, ahead *byte) int {
	added, other = added[:len(dst)], other[:len(dst)]
	if len(dst) == 0 || wholeStrips(len(dst)) < len(dst) {
		return growAndCountInSteps(dst, added, other, ahead)
	}
	if ahead == nil {
		ahead = &dst[0]
	}
	return growAndCountStrips(dst, added, other, ahead)
}

func growAndCountInSteps(dst, added, other []byte, ahead *byte) int {
	return BooleanAhead(Or, dst, dst, added, ahead) + PopCount(other) - CountCommon(dst, other)
}
