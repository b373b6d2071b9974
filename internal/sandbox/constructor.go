package sandbox

import (
	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// maxBatches is how many batches of a constructor's elements the compiler can number.
const maxBatches = 511

// constructor mends {...}, keeps the keys in it from leaving gaps in the array, and gives them Lua's order.
func constructor(e *ast.TableExpr) ast.Expr {
	elements, sparse := 0, false
	for _, field := range e.Fields {
		if field.Key == nil {
			elements++
		}
	}
	keyed := len(e.Fields) - elements
	ordered := keyed > 1 // with one key, a table is as if it had been assigned to
	for _, field := range e.Fields {
		if field.Key != nil && couldBeSparse(field.Key) {
			field.Key, sparse = helper(e, "key", field.Key, numberLiteral(e, float64(elements))), true
		}
		if field.Key != nil && ordered && couldBeNil(field.Value) {
			field.Value = helper(e, "field", field.Value)
		}
	}
	table := mendBatches(e)
	if sparse {
		table = helper(e, "settle", table)
	}
	if ordered {
		table = helper(e, "lay out", table, numberLiteral(e, float64(keyed)))
	}
	return table
}

func couldBeNil(e ast.Expr) bool {
	switch e.(type) {
	case *ast.StringExpr, *ast.NumberExpr, *ast.TrueExpr, *ast.FalseExpr, *ast.TableExpr, *ast.FunctionExpr:
		return false
	}
	return true
}

// mendBatches works around the compiler, which stores the elements in batches, and goes wrong if a
// named field has many values, or at a faultyIndex. From there on, elements get keys.
func mendBatches(e *ast.TableExpr) ast.Expr {
	for _, field := range e.Fields {
		if field.Key != nil {
			oneValued(field.Value)
		}
	}
	faulty := faultyIndex(e.Fields)
	if faulty == 0 {
		return e
	}
	index := 0
	for i, field := range e.Fields {
		if field.Key != nil {
			continue
		}
		index++
		key := numberLiteral(e, float64(index))
		if i == len(e.Fields)-1 && manyValued(field.Value) {
			e.Fields = e.Fields[:i]
			call := helper(e, "append", e, key)
			call.Args = append(call.Args, field.Value)
			return call
		}
		if index >= faulty {
			field.Key = key
			oneValued(field.Value)
		}
	}
	return e
}

// faultyIndex returns the end of the first batch that is followed by one too many, or by
// anything but a single element. It is zero if there is none.
func faultyIndex(fields []*ast.Field) int {
	elements := 0
	for i, field := range fields {
		single := field.Key == nil && (i < len(fields)-1 || !manyValued(field.Value))
		if elements > 0 && elements%lua.FieldsPerFlush == 0 && (!single || elements == maxBatches*lua.FieldsPerFlush) {
			return elements
		}
		if single {
			elements++
		}
	}
	return 0
}

// appendValues takes a table, an index and the values to store from there on.
func appendValues(c Call) int {
	t, first := c.writable(), c.integer(2)
	for n := 3; n <= c.GetTop(); n++ {
		c.SetElement(t, first+n-3, c.Get(n))
	}
	return c.Return(t)
}
