package replication

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/number"
)

// respelling is the rule for a command in which, back from the end to the key, one argument
// in every step is a score or an option.
func respelling(step int) rule {
	const afterKey = 2
	return rule{
		sometimes: func(args [][]byte) features {
			for i := len(args) - step; i >= afterKey; i -= step {
				if isOdd(args[i]) {
					return extensions
				}
			}
			return 0
		},
		standard: func(c *command.Call) error {
			args := slices.Clone(c.Args.All())
			for i := len(args) - step; i >= afterKey; i -= step {
				if isOdd(args[i]) {
					args[i] = inDecimal(args[i])
				}
			}
			args[0] = []byte(c.Command.Name) // the client may know it by another
			c.Tx.Relay(args...)
			return nil
		},
	}
}

// isOdd reports whether a score is spelled as only Redis reads it, not Valkey: in hexadecimal, or after a space.
func isOdd(score []byte) bool {
	score = bytes.TrimLeft(score, "(+-")
	return len(score) > 1 && (score[0] <= ' ' || score[0] == '0' && (score[1] == 'x' || score[1] == 'X'))
}

func inDecimal(score []byte) []byte {
	digits, exclusive := bytes.CutPrefix(score, []byte("("))
	x, _ := number.ParseLooseDouble(digits)
	return strconv.AppendFloat([]byte(either(exclusive, "(", "")), x, 'g', -1, 64)
}
