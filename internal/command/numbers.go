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
