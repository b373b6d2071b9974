package sandbox

import (
	"fmt"
	"regexp"

	lua "github.com/yuin/gopher-lua"
)

// maxMessage bounds an error of the virtual machine, which may quote a string.
const maxMessage = 256

// A Failure is an error that a script raised.
type Failure struct {
	Value lua.LValue
	// Source and Line say where. Line is zero if no Lua function was running.
	Source string
	Line   int
	// Stopped is the reason, if the script was ended from outside.
	Stopped error
}

// position returns the place of the function so many levels up the stack, or with
// search, of the first one from there that is in Lua.
func position(l *lua.LState, level int, search bool) (source string, line int) {
	for ; ; level++ {
		frame, found := l.GetStack(level)
		if !found {
			return "", 0
		}
		_, _ = l.GetInfo("Sl", frame, nil) // these options are valid
		if frame.CurrentLine >= 0 || !search {
			return frame.Source, max(frame.CurrentLine, 0)
		}
	}
}

// A thrown value passes from a script to its pcall unchanged.
type thrown struct{ lua.LValue }

// rewordings turn the virtual machine's errors into Lua's, short of the names of variables.
var rewordings = []struct {
	pattern     *regexp.Regexp
	replacement string
}{
	{regexp.MustCompile(`(?s)attempt to index a non-table object\((\w+)\) with key .*`), "attempt to index a $1 value"},
	{regexp.MustCompile(`cannot perform \w+ operation between (?:number and (\w+)|(\w+) and \w+)`), "attempt to perform arithmetic on a $1$2 value"},
	{regexp.MustCompile(`a non-function object`), "a nil value"},
	{regexp.MustCompile(`__unm undefined`), "attempt to negate a value that is not a number"},
	{regexp.MustCompile(`registry overflow`), "stack overflow"},
}

func valueOf(raised any) lua.LValue {
	failure, ok := raised.(*lua.ApiError)
	if !ok { // gopher-lua leaves some limits to Go's checks of bounds
		return lua.LString(fmt.Sprint(raised))
	}
	if value, ok := failure.Object.(thrown); ok {
		return value.LValue
	}
	text := failure.Object.String()
	text = text[:min(len(text), maxMessage)]
	for _, r := range rewordings {
		text = r.pattern.ReplaceAllString(text, r.replacement)
	}
	return lua.LString(text)
}
