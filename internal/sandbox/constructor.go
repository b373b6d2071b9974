package sandbox

import (
	"strconv"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// maxBatches is how many batches of a constructor's elements the compiler can number.
const maxBatches = 511

// constructor mends {...}. The compiler stores the elements in batches, and goes wrong if a
// named field has many values, or as overrunsBatches says. Then only part of a batch is left to it.
func constructor(e *ast.TableExpr) ast.Expr {
	for _, field := range e.Fields {
		if field.Key != nil {
			oneValued(field.Value)
		}
	}
	if !overrunsBatches(e.Fields) {
		return e
	}
	index := 0
	for i, field := range e.Fields {
		if field.Key != nil {
			continue
		}
		index++
		key := at(e, &ast.NumberExpr{Value: strconv.Itoa(index)})
		if i == len(e.Fields)-1 && manyValued(field.Value) {
			e.Fields = e.Fields[:i]
			call := helper(e, "append", e, key)
			call.Args = append(call.Args, field.Value)
			return call
		}
		if index >= lua.FieldsPerFlush {
			field.Key = key
			oneValued(field.Value)
		}
	}
	return e
}

// overrunsBatches reports whether there are too many, or a full one is followed by anything but one element.
func overrunsBatches(fields []*ast.Field) bool {
	elements := 0
	for i, field := range fields {
		if field.Key == nil && (i < len(fields)-1 || !manyValued(field.Value)) {
			elements++
		} else if elements > 0 && elements%lua.FieldsPerFlush == 0 {
			return true
		}
	}
	return elements > maxBatches*lua.FieldsPerFlush
}

// appendValues takes a table, an index and the values to store from there on.
func appendValues(c Call) int {
	t, first := c.writable(), c.integer(2)
	for n := 3; n <= c.GetTop(); n++ {
		c.SetElement(t, first+n-3, c.Get(n))
	}
	return c.Return(t)
}
