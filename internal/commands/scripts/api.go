package scripts

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/sandbox"
)

const (
	// commandFuel is about how many instructions a short command is worth.
	commandFuel  = 8
	replicateAll = 3
)

var logLevels = []slog.Level{slog.LevelDebug, slog.LevelDebug, slog.LevelInfo, slog.LevelWarn}

// api returns the table that scripts and functions know as redis.
func (r *runner) api(version string) sandbox.Library {
	api := sandbox.Library{
		"call":  func(c sandbox.Call) int { return r.command(c, true) },
		"pcall": func(c sandbox.Call) int { return r.command(c, false) },

		"setresp": r.setResp, "acl_check_cmd": r.checkPermission,
		"sha1hex": sha1Hex, "error_reply": errorReply, "status_reply": statusReply, "set_repl": setRepl,

		"REPL_NONE": lua.LNumber(0), "REPL_AOF": lua.LNumber(1), "REPL_SLAVE": lua.LNumber(2), "REPL_REPLICA": lua.LNumber(2),
		"REPL_ALL": lua.LNumber(replicateAll),
	}
	maps.Copy(api, r.basicAPI(version))
	return api
}

// basicAPI is the part of api that a library has while it loads.
func (r *runner) basicAPI(version string) sandbox.Library {
	var major, minor, patch int
	_, _ = fmt.Sscanf(version, "%d.%d.%d", &major, &minor, &patch)
	return sandbox.Library{
		"log":       r.writeLog,
		"LOG_DEBUG": lua.LNumber(0), "LOG_VERBOSE": lua.LNumber(1), "LOG_NOTICE": lua.LNumber(2), "LOG_WARNING": lua.LNumber(3),
		"REDIS_VERSION": lua.LString(version), "REDIS_VERSION_NUM": lua.LNumber(major<<16 | minor<<8 | patch),
	}
}

// evalAPI is what only EVAL adds to api.
var evalAPI = sandbox.Library{
	"replicate_commands": func(c sandbox.Call) int { return c.Return(lua.LTrue) },
	"breakpoint":         func(c sandbox.Call) int { return c.Return(lua.LFalse) },
	"debug":              func(sandbox.Call) int { return 0 },
}

func errorTable(c sandbox.Call, text string) lua.LValue { return c.NewRecord("err", lua.LString(text)) }

func require(c sandbox.Call, condition bool, problem string) {
	if !condition {
		c.Throw(errorTable(c, "ERR "+problem))
	}
}

func (r *runner) command(c sandbox.Call, raises bool) int {
	var result lua.LValue
	failed := true
	if words, err := r.commandIn(c); err != nil {
		result = errorTable(c, err.Error())
	} else {
		r.dispatch(c, words)
		reply := replyReader{c, r.output.take(r.call.Reply)}
		c.Work(commandFuel)
		failed = reply.rest[0] == '-'
		result = reply.read()
	}
	if failed && raises {
		c.Throw(result)
	}
	return c.Return(result)
}

// dispatch carries a command's panic past pcall, which would take it for the script's error.
func (r *runner) dispatch(c sandbox.Call, words [][]byte) {
	defer func() {
		clear(words)
		if fault := recover(); fault != nil {
			r.fault = fmt.Sprintf("%v\n%s", fault, debug.Stack())
			c.Stop(errKilled)
		}
	}()
	r.nested.Call(words)
}

// commandIn returns the arguments as a command, which is valid until the next. It
// aliases the script's strings, since no command changes the bytes of its arguments.
func (r *runner) commandIn(c sandbox.Call) ([][]byte, error) {
	if c.GetTop() == 0 {
		return nil, command.Error("ERR Please specify at least one argument for this redis lib call")
	}
	r.words, r.digits = r.words[:0], r.digits[:0]
	size := 0
	for n := range c.GetTop() {
		var word []byte
		switch v := c.Get(n + 1).(type) {
		case lua.LString:
			word = bytesOf(string(v))
		case lua.LNumber:
			from := len(r.digits)
			r.digits = appendDouble(r.digits, float64(v))
			word = slices.Clip(r.digits[from:])
		default:
			clear(r.words)
			return nil, command.Error("ERR Lua redis lib command arguments must be strings or integers")
		}
		r.words, size = append(r.words, word), size+len(word)
	}
	c.Reserve(2 * size) // for the data and the journal: one string can be many arguments
	return r.words, nil
}

func appendDouble(dst []byte, x float64) []byte {
	if n := sandbox.Truncate(x); float64(n) == x && math.Abs(x) <= 1<<62 {
		return strconv.AppendInt(dst, n, 10)
	}
	return resp.AppendDouble(dst, x)
}

func (r *runner) checkPermission(c sandbox.Call) int {
	words, err := r.commandIn(c)
	defer clear(words)
	var allowed bool
	if err == nil {
		allowed, err = r.nested.Permits(words)
	}
	if err != nil {
		c.Throw(errorTable(c, err.Error()))
	}
	return c.Return(lua.LBool(allowed))
}

func (r *runner) setResp(c sandbox.Call) int {
	require(c, c.GetTop() == 1, "redis.setresp() requires one argument.")
	version, _ := sandbox.AsNumber(c.Get(1))
	require(c, version >= 2 && version < 4, "RESP version must be 2 or 3.")
	r.call.Reply.RESP3 = version >= 3
	return 0
}

func (r *runner) writeLog(c sandbox.Call) int {
	require(c, c.GetTop() >= 2, "redis.log() requires two arguments or more.")
	level, isNumber := sandbox.AsNumber(c.Get(1))
	require(c, isNumber, "First argument must be a number (log level).")
	require(c, level > -1 && level < float64(len(logLevels)), "Invalid log level.")
	var line []byte
	for n := 2; n <= c.GetTop() && len(line) < resp.PieceSize; n++ {
		if text, ok := sandbox.AsString(c.Get(n)); ok {
			line = append(append(line, ' '), clip(text)...)
		}
	}
	r.log.Log(context.Background(), logLevels[int(level)], "A script says", "text", strings.TrimPrefix(string(line), " "))
	return 0
}

func sha1Hex(c sandbox.Call) int {
	require(c, c.GetTop() == 1, "wrong number of arguments")
	text, _ := sandbox.AsString(c.Get(1))
	name := digestOf(bytesOf(text))
	return c.Return(lua.LString(name[:]))
}

const errReplyArguments = "ERR wrong number or type of arguments"

func errorReply(c sandbox.Call) int {
	given, ok := c.Get(1).(lua.LString)
	text := strings.TrimPrefix(clip(string(given)), "-")
	if !ok || c.GetTop() != 1 {
		text = errReplyArguments
	} else if !strings.Contains(text, " ") { // so it has no code
		text = "ERR " + text
	}
	return c.Return(errorTable(c, strings.TrimRight(text, "\r\n")))
}

func statusReply(c sandbox.Call) int {
	if c.GetTop() != 1 || c.Get(1).Type() != lua.LTString {
		return c.Return(errorTable(c, errReplyArguments))
	}
	return c.Return(c.NewRecord("ok", c.Get(1)))
}

// setRepl accepts only the default. After a write that the log or a replica had missed, later
// commands could fail there, which would keep the log from loading and halt the replica.
func setRepl(c sandbox.Call) int {
	require(c, c.GetTop() == 1, "redis.set_repl() requires one argument.")
	flags, _ := sandbox.AsNumber(c.Get(1))
	require(c, sandbox.Truncate(flags)&^replicateAll == 0, "Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.")
	require(c, sandbox.Truncate(flags) == replicateAll, "Bitloom logs and replicates every write, so redis.set_repl() takes only REPL_ALL")
	return 0
}
