package filters

import (
	"strconv"

	"github.com/bitloom/bitloom/internal/command"
)

const rateWord = "FPRATE"

// replyRate has the shape of BF.INFO's reply for any other single field.
func replyRate(c *command.Call, rate float64) {
	if c.Reply.RESP3 {
		c.Reply.Map(1)
		c.Reply.Status("False positive rate")
	} else {
		c.Reply.Array(1)
	}
	const digits = 4 // it is an estimate
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(rate, 'g', digits, 64), 64)
	c.Reply.Double(rounded)
}
