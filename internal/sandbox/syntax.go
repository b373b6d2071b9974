package sandbox

import (
	"strconv"

	"github.com/yuin/gopher-lua/ast"
)

// maxOperands is how many operands of a chain of .. are joined at once. Each needs a register.
const maxOperands = 32

// helperMark starts the name that a helper is bound to, so that no script can spell it.
const helperMark = "("

// at gives a new node the position of an old one.
func at[Node ast.PositionHolder](old ast.PositionHolder, node Node) Node {
	node.SetLine(old.Line())
	node.SetLastLine(max(old.LastLine(), old.Line()))
	return node
}

// helper returns a call of one of the helpers. It takes one value of each argument, and gives one.
func helper(old ast.PositionHolder, name string, args ...ast.Expr) *ast.FuncCallExpr {
	for _, arg := range args {
		oneValued(arg)
	}
	return at(old, &ast.FuncCallExpr{Func: boundValue(old, helperMark+name), Args: args, AdjustRet: true})
}

func isHelper(call *ast.FuncCallExpr, name string) bool {
	function, ok := call.Func.(*ast.StringExpr)
	return ok && function.Value == boundMark+helperMark+name
}

func boundValue(old ast.PositionHolder, name string) ast.Expr {
	return at(old, &ast.StringExpr{Value: boundMark + name})
}

func numberLiteral(old ast.PositionHolder, x float64) ast.Expr {
	return at(old, &ast.NumberExpr{Value: strconv.FormatFloat(x, 'e', -1, 64)})
}

// constant returns the value of e, if that is a number as it stands.
func constant(e ast.Expr) (float64, bool) {
	if number, ok := e.(*ast.NumberExpr); ok {
		return parseNumber(number.Value)
	}
	return 0, false
}

func manyValued(expression ast.Expr) bool {
	switch e := expression.(type) {
	case *ast.FuncCallExpr:
		return !e.AdjustRet
	case *ast.Comma3Expr:
		return !e.AdjustRet
	}
	return false
}

func oneValued(expression ast.Expr) {
	switch e := expression.(type) {
	case *ast.FuncCallExpr:
		e.AdjustRet = true
	case *ast.Comma3Expr:
		e.AdjustRet = true
	}
}

// temporaries is a block that starts by computing values into variables of its own.
type temporaries struct {
	ast.DoBlockStmt
	count int
}

// hold declares n variables with the given values, and returns them.
func (t *temporaries) hold(old ast.PositionHolder, n int, values ...ast.Expr) (variables []ast.Expr) {
	declaration := at(old, &ast.LocalAssignStmt{Exprs: values})
	for range n {
		t.count++
		name := "(" + strconv.Itoa(t.count) + ")"
		declaration.Names, variables = append(declaration.Names, name), append(variables, at(old, &ast.IdentExpr{Value: name}))
	}
	t.Stmts = append(t.Stmts, declaration)
	return variables
}
