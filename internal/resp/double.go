package resp

import (
	"strconv"
	"strings"
)

// Double writes a number from 0 to 1, which is a binary string in RESP2. As in Redis
// it has the fewest digits that read back, and an exponent if it is both small and long.
func (w *Writer) Double(x float64) {
	text := strconv.FormatFloat(x, 'f', -1, 64)
	if x < 0.001 && len(text) > len("0.000001") {
		text = strings.Replace(strconv.FormatFloat(x, 'e', -1, 64), "e-0", "e-", 1)
	}
	if w.RESP3 {
		w.Raw("," + text + "\r\n")
	} else {
		w.BulkString(text)
	}
}
