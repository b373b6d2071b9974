package across

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/bitloom/bitloom/internal/base/sched"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/memory"
)

const (
	// MaxParts is the most parts that one command covers.
	MaxParts = 4096
	// Placeholder stands for a part's hash tag in a key.
	Placeholder = "{*}"

	// argumentCost is about what an argument holds besides its bytes, with the longest hash tag.
	argumentCost = 64
)

var errPart = command.Errorf("ERR a part must be an integer from 0 to %d", math.MaxInt32)

// A job is one command to be run on some parts. It outlives a client that disconnects, so it has its own copy of all it needs.
type job struct {
	*Server
	parts   []int
	command *command.Command
	args    [][]byte
	keys    []int // where they are in args
	size    int   // of one part's arguments
	memory  memory.Buffer
	total   total

	// These are the caller's.
	guard                  command.Guard
	db                     int
	noTouch, readsReplicas bool
}

func readPart(args *command.Args) int { return int(args.IntIn(0, math.MaxInt32, errPart)) }

func readRange(args *command.Args) (parts []int) {
	first, last := readPart(args), readPart(args)
	if last < first || last-first >= MaxParts {
		args.Fail(command.Errorf("ERR first and last must name from 1 to %d parts", MaxParts))
		return nil
	}
	for part := first; part <= last; part++ {
		parts = append(parts, part)
	}
	return parts
}

// newJob reads the remaining arguments as a command.
func (s *Server) newJob(c *command.Call, parts []int) (*job, error) {
	if err := c.Args.Err(); err != nil {
		return nil, err
	}
	if !c.MayBlock() {
		return nil, command.Error("ERR Command not allowed inside a transaction")
	}
	j := &job{
		Server: s, parts: parts, memory: s.Store.Budget.NewBuffer(memory.Work), total: total{memory: s.Store.Budget.NewBuffer(memory.Work)},
		guard: c.Session.Guard, db: c.Tx.DB, noTouch: c.Tx.NoTouch, readsReplicas: c.Session.ReadsReplicas,
	}
	args := c.Args.Rest()
	if err := j.findKeys(c.Table(), args); err != nil {
		return nil, err
	}
	for _, arg := range args {
		j.size += len(arg) + argumentCost*max(1, bytes.Count(arg, []byte(Placeholder)))
	}
	if err := c.LimitWork(len(parts)*(j.size/argumentCost), 0, "use fewer parts or keys"); err != nil {
		return nil, err
	}
	if err := j.memory.Grow(2 * j.size); err != nil { // the copy, and one part's for the rules
		return nil, err
	}
	for _, arg := range args {
		j.args = append(j.args, bytes.Clone(arg))
	}
	return j, nil
}

func (j *job) findKeys(table *command.Table, args [][]byte) error {
	if j.command = table.Find(args); j.command == nil || !slices.Contains(countable, j.command.FullName()) {
		return command.Errorf("ERR cannot add up '%s': the command must be one of %s", command.Excerpt(args[0]), strings.ToUpper(strings.Join(countable, ", ")))
	}
	if err := j.command.CheckArity(args); err != nil {
		return err
	}
	for at := range j.command.Keys.Indexes(args) {
		if !bytes.Contains(args[at], []byte(Placeholder)) { // it would be counted once for each part
			return command.Errorf("ERR every key needs %s in the place of its part, and '%s' has none", Placeholder, command.Excerpt(args[at]))
		}
		j.keys = append(j.keys, at)
	}
	if len(j.keys) == 0 {
		return command.Error("ERR the command names no key")
	}
	return nil
}

func (j *job) release() {
	j.memory.Clear()
	j.total.memory.Clear()
}

// argsOf returns the command for one part.
func (j *job) argsOf(part int) [][]byte {
	args := slices.Clone(j.args)
	for _, at := range j.keys {
		args[at] = keyOf(args[at], part)
	}
	return args
}

func keyOf(format []byte, part int) []byte {
	var room [len("{2147483647}")]byte
	tag := append(strconv.AppendInt(append(room[:0], '{'), int64(part), 10), '}')
	return bytes.ReplaceAll(format, []byte(Placeholder), tag)
}

// checkRules refuses the whole job, before any of it runs, unless the caller could run each part itself.
func (j *job) checkRules(ctx context.Context) error {
	if j.guard == nil || !j.guard.Restricts() {
		return nil
	}
	for _, part := range j.parts {
		if err := j.guard.Check(j.command, j.argsOf(part), command.AsQuestion); err != nil {
			return refusal{err, part}
		}
		sched.Yield()
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

// A refusal is of a part that the caller's rules forbid.
type refusal struct {
	error
	part int
}

// log asks again on the connection's own goroutine, which alone may describe it to ACL LOG.
func (r refusal) log(c *command.Call, j *job) error {
	return cmp.Or(c.Session.Permit(j.command, j.argsOf(r.part), command.FromClient), r.error)
}
