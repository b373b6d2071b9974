package sandbox

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"
)

const (
	// maxTokens bounds the compiler, which cannot be interrupted, and whose time grows
	// with the square of a function's constants.
	maxTokens = 100_000
	// While they are compiled, a token takes at most tokenSize, and a function about draftSize more.
	tokenSize = 1 << 10
	draftSize = 20 << 10
	// codeSize is about what an instruction keeps, with its line and its share of constants.
	codeSize     = 32
	functionSize = 1 << 10
)

// A Program is a compiled script.
type Program struct {
	Function *lua.LFunction
	// Size is about the memory that it holds.
	Size int
}

// Compile compiles a script, whose errors will bear name. It asks reserve for the memory that it needs.
func (m *Machine) Compile(name, source string, reserve func(bytes int) error) (Program, error) {
	return m.compile(name, source, reserve, m.bound)
}

func (m *Machine) compile(name, source string, reserve func(bytes int) error, bound map[string]lua.LValue) (program Program, err error) {
	defer func() {
		if refused := recover(); refused != nil {
			err = fmt.Errorf("%s:%v", name, refused)
		}
	}()
	if err := reserve(4 * len(source)); err != nil {
		return Program{}, err
	}
	if err := reserve(4*len(source) + treeSize(source)); err != nil {
		return Program{}, err
	}
	chunk, err := parse.Parse(strings.NewReader(source), name)
	if bad, ok := errors.AsType[*parse.Error](err); ok {
		if bad.Pos.Line == parse.EOF {
			bad.Pos.Line, bad.Token = 1+strings.Count(source, "\n"), "<eof>"
		}
		refuse(bad.Pos.Line, fmt.Sprintf("%s near '%.80s'", bad.Message, bad.Token))
	} else if err != nil {
		return Program{}, err
	}
	(&rewriter{bound: bound}).block(chunk)
	proto, err := lua.Compile(chunk, name)
	if bad, ok := errors.AsType[*lua.CompileError](err); ok {
		refuse(bad.Line, bad.Message)
	}
	return Program{m.root.NewFunctionFromProto(proto), len(source) + link(proto, bound)}, nil
}

// refuse ends Compile.
func refuse(line int, problem string) { panic(fmt.Sprintf("%d: %s", line, problem)) }

// treeSize returns the memory that the compiler needs for a source's tokens, and refuses too many.
func treeSize(source string) int {
	size := draftSize
	scanner, lexer := parse.NewScanner(strings.NewReader(source), ""), new(parse.Lexer)
	for range maxTokens + 1 {
		token, err := scanner.Scan(lexer)
		if err != nil || token.Type == parse.EOF {
			return size
		}
		size += tokenSize
		if token.Type == parse.TFunction {
			size += draftSize
		}
	}
	refuse(scanner.Pos.Line, fmt.Sprintf("script has more than %d tokens", maxTokens))
	return size
}

// boundMark starts a string constant that stands for a Go function or a table. No script can guess it.
var boundMark = rand.Text()

// bind lets calls of the functions in t skip their lookup, since no script can replace them.
func (m *Machine) bind(prefix string, t *lua.LTable) {
	t.ForEach(func(name, member lua.LValue) {
		if member.Type() == lua.LTFunction {
			m.bound[prefix+name.String()] = member
		}
	})
}

// link puts the bound values in place, drops the room that the compiler left for
// growth, and returns the size of the rest.
func link(proto *lua.FunctionProto, bound map[string]lua.LValue) int {
	for i, constant := range proto.Constants {
		text, _ := constant.(lua.LString)
		if name, marked := strings.CutPrefix(string(text), boundMark); marked {
			proto.Constants[i] = bound[name]
		}
	}
	proto.Code, proto.DbgSourcePositions = slices.Clone(proto.Code), slices.Clone(proto.DbgSourcePositions)
	proto.Constants, proto.FunctionPrototypes = slices.Clone(proto.Constants), slices.Clone(proto.FunctionPrototypes)
	proto.DbgLocals, proto.DbgCalls, proto.DbgUpvalues = nil, nil, nil
	size := functionSize + len(proto.Code)*codeSize
	for _, inner := range proto.FunctionPrototypes {
		size += link(inner, bound)
	}
	return size
}
