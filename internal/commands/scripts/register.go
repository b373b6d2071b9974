package scripts

import (
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/bitloom/bitloom/internal/sandbox"
)

// register is redis.register_function. It takes a name and a callback, or a table of named arguments.
func (f *Functions) register(c sandbox.Call) int {
	l, added := f.loading, &function{routine: routine{flags: declared}}
	require(c, l != nil, "redis.register_function can only be called on FUNCTION LOAD command")
	require(c, c.GetTop() == 1 || c.GetTop() == 2, "wrong number of arguments to redis.register_function")
	if c.GetTop() == 1 {
		added.readNamed(c)
	} else {
		added.label = textOf(c, c.Get(1), "first argument to redis.register_function must be a string")
		added.body = callbackOf(c, c.Get(2), "second argument to redis.register_function must be a function")
	}
	size := functionSize + 2*len(added.label)
	if added.description != nil {
		size += len(*added.description)
	}
	c.Reserve(size)
	require(c, validName.MatchString(added.label), nameRule)
	require(c, !l.names[added.label], "Function already exists in the library")
	l.names[added.label], l.Functions, l.Size = true, append(l.Functions, added), l.Size+size
	l.callbacks = append(l.callbacks, added.body)
	return 0
}

func (f *function) readNamed(c sandbox.Call) {
	const given = " given to redis.register_function"
	arguments, ok := c.Get(1).(*lua.LTable)
	require(c, ok, "calling redis.register_function with a single argument is only applicable to Lua table (representing named arguments).")
	named := false
	for key, value := range c.Pairs(arguments) {
		switch strings.ToLower(textOf(c, key, "named argument key"+given+" is not a string")) {
		case "function_name":
			f.label, named = textOf(c, value, "function_name argument"+given+" must be a string"), true
		case "description":
			f.description = new(textOf(c, value, "description argument"+given+" must be a string"))
		case "callback":
			f.body = callbackOf(c, value, "callback argument"+given+" must be a function")
		case "flags":
			f.readFlags(c, value)
		default:
			require(c, false, "unknown argument"+given)
		}
	}
	require(c, named, "redis.register_function must get a function name argument")
	require(c, f.body != nil, "redis.register_function must get a callback argument")
}

func (f *function) readFlags(c sandbox.Call, value lua.LValue) {
	names, ok := value.(*lua.LTable)
	require(c, ok, "flags argument to redis.register_function must be a table representing function flags")
	for i := 1; sandbox.Element(names, i) != lua.LNil; i++ {
		name, _ := sandbox.AsString(sandbox.Element(names, i))
		require(c, f.add(strings.ToLower(name)), "unknown flag given")
	}
}

func textOf(c sandbox.Call, value lua.LValue, problem string) string {
	text, ok := sandbox.AsString(value)
	require(c, ok, problem)
	return text
}

func callbackOf(c sandbox.Call, value lua.LValue, problem string) *lua.LFunction {
	callback, ok := value.(*lua.LFunction)
	require(c, ok, problem)
	return callback
}
