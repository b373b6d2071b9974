package bitmap

// The limits of a Query. They keep its work within that of one operator applied
// to MaxOperands bitmaps, times the logarithm of that for atleast.
const (
	MaxQueryLen = 4096 // in bytes
	MaxNesting  = 32   // of parentheses
	MaxOperands = 4096 // a range counts as all of its positions
)

// A Query selects bits from the bitmaps of a Group. It may be used from several
// goroutines at once.
type Query struct {
	root      *node
	operands  int
	operators int
	bitmaps   int // how many it was parsed for
}

// Operands returns how many times q names a bitmap.
func (q *Query) Operands() int { return q.operands }

// A node is an operator or, if it has no children, a bitmap.
type node struct {
	children []*node
	index    int // of the bitmap, or of the operator's register
	op       Op
	least    int // if positive, how many children must have a bit; op is then unused
}

// A run is one goroutine's evaluation of a query.
type run struct {
	*worker
	counter   counter
	registers []register
	stack     []*chunk // the operands of the operators under way
}

func (q *Query) start(w *worker) *run {
	return &run{worker: w, registers: make([]register, q.operators+1)} // a lone bitmap is no operator
}

func (r *run) finish() {
	for i := range r.registers {
		if b := r.registers[i].block; b != nil {
			b.recycle()
		}
	}
}

// evaluate returns the bits that n selects from the bitmaps' chunks at one index.
func (r *run) evaluate(n *node, column []*chunk) *chunk {
	if n.children == nil {
		r.spend(column[n.index].work())
		return column[n.index]
	}
	first, rest, base := &absentChunk, n.children, len(r.stack)
	if n.op.SinglesOutFirst() {
		first, rest = r.evaluate(rest[0], column), rest[1:]
	}
	for _, child := range rest {
		if c := r.evaluate(child, column); c.count > 0 {
			r.stack = append(r.stack, c)
		} else if n.op == And {
			r.stack = r.stack[:base]
			return &absentChunk
		}
	}
	out, operands := &r.registers[n.index], r.stack[base:]
	r.stack = r.stack[:base]
	switch {
	case n.least == 0:
		return r.apply(out, n.op, first, operands)
	case n.least > len(operands):
		return &absentChunk
	}
	defer r.counter.reset()
	for _, c := range r.preloading(operands) {
		r.counter.add(c)
		r.spend(c.work() * len(r.counter.planes))
	}
	return r.counter.atLeast(out, n.least)
}
