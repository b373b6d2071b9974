package command

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// An Error is an error reply's exact text, starting with its code.
type Error = resp.Error

// Errors that several families give.
const (
	ErrSyntax        Error = "ERR syntax error"
	ErrNotInteger    Error = "ERR value is not an integer or out of range"
	ErrNotFloat      Error = "ERR value is not a valid float"
	ErrOverflow      Error = "ERR increment or decrement would overflow"
	ErrNotFinite     Error = "ERR increment would produce NaN or Infinity"
	ErrBitOffset     Error = "ERR bit offset is not an integer or out of range"
	ErrTooLong       Error = "ERR string exceeds maximum allowed size (proto-max-bulk-len)"
	ErrNegativeLimit Error = "ERR LIMIT can't be negative"
	ErrNoSuchKey     Error = "ERR no such key"
	ErrNoKeys        Error = "ERR numkeys should be greater than 0"
	ErrTooFewKeys    Error = "ERR Number of keys can't be greater than number of args"
	ErrWrongType     Error = "WRONGTYPE Operation against a key holding the wrong kind of value"
	ErrLoading       Error = "LOADING Redis is loading the dataset in memory"
	ErrNotInScript   Error = "ERR This Redis command is not allowed from script"
	ErrOOM           Error = "OOM command not allowed when used memory > 'maxmemory'."
)

// Errorf formats an Error.
func Errorf(format string, args ...any) error { return Error(fmt.Sprintf(format, args...)) }

// ErrorText returns the reply for an error from a handler.
func ErrorText(err error) string {
	switch {
	case errors.Is(err, keyspace.ErrWrongType):
		return string(ErrWrongType)
	case errors.Is(err, memory.ErrFull):
		return string(ErrOOM)
	}
	if text, ok := errors.AsType[Error](err); ok {
		return string(text)
	}
	return "ERR " + err.Error()
}

const maxExcerpt = 128

// Excerpt returns as much of an argument as an error may quote.
func Excerpt(arg []byte) []byte { return excerpt(arg, maxExcerpt) }

func excerpt(arg []byte, limit int) []byte {
	text, _, _ := bytes.Cut(arg[:min(len(arg), limit)], []byte{0})
	return text
}

func arityError(c *Command) error {
	return Errorf("ERR wrong number of arguments for '%s' command", c.fullName)
}

// CheckArity explains why args, which name c, cannot be run, or returns nil. A nil c is an unknown command.
func (c *Command) CheckArity(args [][]byte) error {
	switch {
	case c == nil:
		return unknownCommand(args)
	case c.subcommands != nil && len(args) > 1:
		return Errorf("ERR unknown subcommand '%s'. Try %s HELP.", Excerpt(args[1]), strings.ToUpper(c.Name))
	case !c.accepts(len(args)):
		return arityError(c)
	}
	return nil
}

func unknownCommand(args [][]byte) error {
	if len(args) == 1 {
		return Errorf("ERR unknown command '%s'", Excerpt(args[0]))
	}
	var shown []byte
	for _, arg := range args[1:] {
		if len(shown) >= maxExcerpt {
			break
		}
		shown = fmt.Appendf(shown, "'%s' ", excerpt(arg, maxExcerpt-len(shown)))
	}
	return Errorf("ERR unknown command '%s', with args beginning with: %s", Excerpt(args[0]), shown)
}
