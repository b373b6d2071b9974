package command

import "github.com/bitloom/bitloom/internal/net/number"

// Double reads a number. Anything else is the error invalid.
func (a *Args) Double(invalid error) float64 {
	x, ok := number.ParseDouble(a.Bytes())
	if !ok {
		a.Fail(invalid)
	}
	return x
}

// ReplyFloat writes a finite f as a double, which RESP2 spells as a string.
func (c *Call) ReplyFloat(f number.Float) {
	if c.Reply.RESP3 {
		c.Reply.Raw("," + string(f.Text()) + "\r\n")
	} else {
		c.Reply.Bulk(f.Text())
	}
}
