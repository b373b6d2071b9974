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

// A field is one figure of an INFO reply.
type field struct {
	name  string
	value int
}

// null is the value of a field that has none.
const null = -1

func (f field) replyValue(c *command.Call) {
	if f.value == null {
		c.Reply.Null()
	} else {
		c.Reply.Int(f.value)
	}
}

func replyFields(c *command.Call, fields ...field) {
	c.Reply.Map(len(fields))
	for _, f := range fields {
		c.Reply.Status(f.name)
		f.replyValue(c)
	}
}
