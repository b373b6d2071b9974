package sandbox

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/bitloom/bitloom/internal/base/cmath"
)

// maxSyntaxDepth bounds the recursion of the rewriter and of the compiler.
const maxSyntaxDepth = 1000

// A rewriter changes a syntax tree so that gopher-lua runs it as Lua 5.1 would, and
// within bounds. The names that it adds cannot be spelled in a script.
type rewriter struct {
	bound     map[string]lua.LValue
	functions int // so far
	depth     int
	locals    []string // in scope
	upvalues  int      // how many of them belong to enclosing functions
}

func (r *rewriter) descend(line int) (ascend func()) {
	if r.depth++; r.depth > maxSyntaxDepth {
		refuse(line, "chunk has too many syntax levels")
	}
	return func() { r.depth-- }
}

// block rewrites statements in a scope that starts with the given variables.
func (r *rewriter) block(statements []ast.Stmt, variables ...string) {
	r.blockThen(statements, variables, nil)
}

// blockThen also rewrites a condition that is in the block's scope.
func (r *rewriter) blockThen(statements []ast.Stmt, variables []string, until *ast.Expr) {
	outer := len(r.locals)
	r.locals = append(r.locals, variables...)
	for i, s := range statements {
		statements[i] = r.statement(s)
	}
	if until != nil {
		r.each(until)
	}
	r.locals = r.locals[:outer]
}

func (r *rewriter) statement(statement ast.Stmt) ast.Stmt {
	defer r.descend(statement.Line())()
	switch s := statement.(type) {
	case *ast.AssignStmt:
		return r.assignment(s)
	case *ast.FuncDefStmt:
		target := s.Name.Func
		if target == nil {
			target = at(s, &ast.AttrGetExpr{Object: s.Name.Receiver, Key: at(s, &ast.StringExpr{Value: s.Name.Method})})
			s.Func.ParList.Names = slices.Insert(s.Func.ParList.Names, 0, "self")
		}
		return r.assignment(at(s, &ast.AssignStmt{Lhs: []ast.Expr{target}, Rhs: []ast.Expr{s.Func}}))
	case *ast.LocalAssignStmt:
		r.declaration(s)
	case *ast.FuncCallStmt:
		r.each(&s.Expr)
	case *ast.ReturnStmt:
		r.list(s.Exprs)
	case *ast.DoBlockStmt:
		r.block(s.Stmts)
	case *ast.WhileStmt:
		leave := at(s, &ast.IfStmt{Condition: at(s, &ast.UnaryNotOpExpr{Expr: s.Condition}), Then: []ast.Stmt{at(s, &ast.BreakStmt{})}})
		s.Condition = at(s, &ast.TrueExpr{})
		s.Stmts = r.loop(s, slices.Insert(s.Stmts, 0, ast.Stmt(leave)), nil)
	case *ast.RepeatStmt:
		s.Stmts = r.loop(s, s.Stmts, &s.Condition)
	case *ast.IfStmt:
		r.each(&s.Condition)
		r.block(s.Then)
		r.block(s.Else)
	case *ast.NumberForStmt:
		r.limit(&s.Init, "initial value")
		r.limit(&s.Limit, "limit")
		r.limit(&s.Step, "step")
		s.Stmts = r.loop(s, s.Stmts, nil, s.Name)
	case *ast.GenericForStmt:
		r.list(s.Exprs)
		s.Stmts = r.loop(s, s.Stmts, nil, s.Names...)
		return threeValued(s)
	case *ast.GotoStmt, *ast.LabelStmt:
		refuse(s.Line(), "Lua 5.1 has no goto")
	}
	return statement
}

// loop rewrites a loop's body, and starts it with a variable of its own, for two reasons.
// The compiler misdirects a jump back to another jump. And its break closes the variables
// that functions have captured only if one of them is in the body's outermost block.
func (r *rewriter) loop(s ast.Stmt, body []ast.Stmt, until *ast.Expr, variables ...string) []ast.Stmt {
	before := r.functions
	r.blockThen(body, variables, until)
	var t temporaries
	own := t.hold(s, 1)
	if r.functions > before {
		captor := at(s, &ast.FunctionExpr{ParList: new(ast.ParList), Stmts: []ast.Stmt{at(s, &ast.ReturnStmt{Exprs: own})}})
		never := []ast.Stmt{at(s, &ast.ReturnStmt{Exprs: []ast.Expr{captor}})}
		t.Stmts = append(t.Stmts, at(s, &ast.IfStmt{Condition: at(s, &ast.FalseExpr{}), Then: never}))
	}
	return append(t.Stmts, body...)
}

func (r *rewriter) declaration(s *ast.LocalAssignStmt) {
	if s.LastLine() > 0 { // only "local function" has that, and can see its own name
		r.locals = append(r.locals, s.Names...)
		r.list(s.Exprs)
		return
	}
	r.list(s.Exprs)
	r.locals = append(r.locals, s.Names...)
	if len(s.Exprs) == 1 && len(s.Names) == 1 {
		if _, ok := s.Exprs[0].(*ast.FunctionExpr); ok { // the compiler would take it for "local function"
			s.Exprs = append(s.Exprs, at(s, &ast.NilExpr{}))
		}
	}
}

// assignment sends globals through the frozen table. It computes every value before it
// stores any, whereas the compiler would compute them in the variables that they still need.
func (r *rewriter) assignment(s *ast.AssignStmt) ast.Stmt {
	for i, target := range s.Lhs {
		if name, ok := target.(*ast.IdentExpr); ok && r.globalName(name) != "" {
			s.Lhs[i] = at(s, &ast.AttrGetExpr{Object: helper(s, "globals"), Key: at(s, &ast.StringExpr{Value: name.Value})})
		} else {
			r.each(&s.Lhs[i])
		}
	}
	r.list(s.Rhs)
	var t temporaries
	for _, target := range s.Lhs {
		if field, ok := target.(*ast.AttrGetExpr); ok {
			r.holdPlace(&t, field, len(s.Lhs) == 1)
		}
	}
	for i, value := range slices.Backward(t.hold(s, len(s.Lhs), s.Rhs...)) {
		t.Stmts = append(t.Stmts, store(s, s.Lhs[i], value))
	}
	return at(s, &t.DoBlockStmt)
}

// store returns an assignment, which is first offered to storeSpecial unless it is known not to concern that.
func store(s ast.Stmt, target, value ast.Expr) ast.Stmt {
	plain := at(s, &ast.AssignStmt{Lhs: []ast.Expr{target}, Rhs: []ast.Expr{value}})
	field, ok := target.(*ast.AttrGetExpr)
	if !ok {
		return plain
	}
	name, isName := field.Key.(*ast.StringExpr)
	if !isName && !couldBeSparse(field.Key) {
		return plain
	}
	var declined ast.Expr = at(s, &ast.UnaryNotOpExpr{Expr: helper(s, "store", field.Object, field.Key, value)})
	if isName && !isEvent(lua.LString(name.Value)) { // only nil is special
		declined = at(s, &ast.LogicalOpExpr{Operator: "or", Lhs: value, Rhs: declined})
	}
	return at(s, &ast.IfStmt{Condition: declined, Then: []ast.Stmt{plain}})
}

// couldBeSparse reports whether key might turn out to be an index that has to be hashed.
func couldBeSparse(key ast.Expr) bool {
	if x, ok := constant(key); ok {
		_, sparse := mayBeSparse(lua.LNumber(x))
		return sparse
	}
	_, isName := key.(*ast.StringExpr)
	return !isName
}

// holdPlace computes the table and key of a target before the values, as Lua does. A sole target
// reads the function's own variables afterwards. A table that is a constant, as ARGV becomes,
// is held too, because the compiler would take its number for a register's.
func (r *rewriter) holdPlace(t *temporaries, field *ast.AttrGetExpr, sole bool) {
	hold := func(e ast.Expr) ast.Expr {
		if name, ok := e.(*ast.IdentExpr); ok && sole && slices.Contains(r.locals[r.upvalues:], name.Value) {
			return e
		}
		return t.hold(field, 1, e)[0]
	}
	switch field.Object = hold(field.Object); field.Key.(type) {
	case *ast.StringExpr, *ast.NumberExpr:
	default:
		field.Key = hold(field.Key)
	}
}

// threeValued gives a loop the iterator, state and control that the compiler may leave unset.
func threeValued(s *ast.GenericForStmt) ast.Stmt {
	var t temporaries
	s.Exprs = t.hold(s, 3, s.Exprs...)
	t.Stmts = append(t.Stmts, s)
	return at(s, &t.DoBlockStmt)
}

// limit lets a loop's bound be a string, such as ARGV[1].
func (r *rewriter) limit(e *ast.Expr, role string) {
	if *e == nil {
		return
	}
	r.each(e)
	if _, constant := (*e).(*ast.NumberExpr); !constant {
		*e = helper(*e, "limit", *e, at(*e, &ast.StringExpr{Value: role}))
	}
}

// globalName returns the name of a global or of its member, such as "redis.call", or nothing.
func (r *rewriter) globalName(e ast.Expr) string {
	member := ""
	if field, ok := e.(*ast.AttrGetExpr); ok {
		if key, ok := field.Key.(*ast.StringExpr); ok {
			e, member = field.Object, "."+key.Value
		}
	}
	if name, ok := e.(*ast.IdentExpr); ok && !slices.Contains(r.locals, name.Value) {
		return name.Value + member
	}
	return ""
}

// isArgument reports whether e is an element of a bound table, such as ARGV[1].
func (r *rewriter) isArgument(e ast.Expr) bool {
	element, ok := e.(*ast.AttrGetExpr)
	return ok && r.bound[r.globalName(element.Object)] != nil
}

func (r *rewriter) list(expressions []ast.Expr) {
	for i := range expressions {
		r.each(&expressions[i])
	}
}

func (r *rewriter) each(expressions ...*ast.Expr) {
	for _, e := range expressions {
		if *e != nil {
			*e = r.expression(*e)
		}
	}
}

func (r *rewriter) expression(expression ast.Expr) ast.Expr {
	defer r.descend(expression.Line())()
	switch e := expression.(type) {
	case *ast.NumberExpr: // or 010 would be eight
		x, ok := parseNumber(e.Value)
		if !ok {
			refuse(e.Line(), "malformed number")
		}
		return numberLiteral(e, x)
	case *ast.StringConcatOpExpr:
		r.each(&e.Lhs, &e.Rhs)
		if rest, ok := e.Rhs.(*ast.FuncCallExpr); ok && isHelper(rest, "concat") && len(rest.Args) < maxOperands {
			return helper(e, "concat", append([]ast.Expr{e.Lhs}, rest.Args...)...)
		}
		return helper(e, "concat", e.Lhs, e.Rhs)
	case *ast.UnaryLenOpExpr:
		r.each(&e.Expr)
		return helper(e, "length", e.Expr)
	case *ast.ArithmeticOpExpr:
		onString := r.isArgument(e.Lhs) || r.isArgument(e.Rhs) // a helper is quicker than the same metamethod
		r.each(&e.Lhs, &e.Rhs)
		base, constantBase := constant(e.Lhs)
		if exponent, ok := constant(e.Rhs); ok && constantBase && e.Operator == "^" {
			return numberLiteral(e, cmath.Pow(base, exponent))
		}
		if e.Operator == "%" || e.Operator == "^" || onString {
			return helper(e, operatorEvents[e.Operator], e.Lhs, e.Rhs)
		}
	case *ast.AttrGetExpr:
		if name := r.globalName(e.Object); r.bound[name] != nil {
			e.Object = boundValue(e.Object, name)
		}
		r.each(&e.Object, &e.Key)
	case *ast.LogicalOpExpr:
		r.each(&e.Lhs, &e.Rhs)
	case *ast.RelationalOpExpr:
		r.each(&e.Lhs, &e.Rhs)
	case *ast.UnaryMinusOpExpr:
		r.each(&e.Expr)
	case *ast.UnaryNotOpExpr:
		r.each(&e.Expr)
	case *ast.TableExpr:
		for _, field := range e.Fields {
			r.each(&field.Key, &field.Value)
		}
		return constructor(e)
	case *ast.FuncCallExpr:
		if name := r.globalName(e.Func); r.bound[name] != nil {
			e.Func = boundValue(e.Func, name)
		}
		r.each(&e.Func, &e.Receiver)
		r.list(e.Args)
	case *ast.FunctionExpr:
		upvalues := r.upvalues
		r.functions, r.upvalues = r.functions+1, len(r.locals)
		r.block(e.Stmts, e.ParList.Names...)
		r.upvalues = upvalues
	}
	return expression
}
