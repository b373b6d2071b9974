package syntax

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/number"
)

// Double reads a number. Anything else is the error invalid.
func Double(a *command.Args, invalid error) float64 {
	x, ok := number.ParseDouble(a.Bytes())
	if !ok {
		a.Fail(invalid)
	}
	return x
}
