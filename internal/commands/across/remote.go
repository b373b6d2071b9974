package across

import (
	"bytes"
	"context"
	"strconv"
	"time"

	"github.com/bitloom/bitloom/internal/base/hashslot"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// retryGap is about how long a new map takes to reach every node.
const retryGap = 5 * time.Millisecond

// A Cluster is the other nodes.
type Cluster interface {
	// Holder returns the id of the node to ask about a slot, or "" for this one.
	Holder(slot int, readsReplicas bool) string
	// Fetch sends a node a command whose reply is a string. It gives reserve the length before it reads that.
	Fetch(ctx context.Context, node string, request []byte, reserve func(int) error) ([]byte, error)
	// Timeout is how long a slot may go without a node that admits to it.
	Timeout() time.Duration
}

// runEverywhere adds all the parts to the total. A node counts a part only while it has the slot, so
// one that moves is simply asked for again.
func (j *job) runEverywhere(ctx context.Context) error {
	var progressed time.Time
	for parts := j.parts; ; time.Sleep(retryGap) {
		moved, err := sideBySide(ctx, j.divide(parts))
		switch {
		case err != nil || len(moved) == 0:
			return err
		case len(moved) < len(parts) || progressed.IsZero():
			progressed = time.Now()
		case time.Since(progressed) > j.Cluster.Timeout():
			return command.Errorf("TRYAGAIN The nodes disagree about which of them has part %d", moved[0])
		}
		parts = moved
	}
}

// divide returns a task for each node that has some of the parts.
func (j *job) divide(parts []int) (tasks []task) {
	byNode := map[string][]int{}
	for _, part := range parts {
		var node string
		if j.Cluster != nil {
			node = j.Cluster.Holder(hashslot.Of(keyOf(j.args[j.keys[0]], part)), j.readsReplicas)
		}
		byNode[node] = append(byNode[node], part)
	}
	for node, parts := range byNode {
		tasks = append(tasks, func(ctx context.Context) ([]int, error) {
			if node == "" {
				return j.runHere(ctx, parts)
			}
			return j.runOn(ctx, node, parts)
		})
	}
	return tasks
}

// runOn is runHere on another node.
func (j *job) runOn(ctx context.Context, node string, parts []int) (moved []int, err error) {
	held := j.Store.Budget.NewBuffer(memory.Work)
	defer held.Clear()
	if err := held.Grow(j.size); err != nil {
		return nil, err
	}
	request := resp.AppendCommand(nil, append([][]byte{[]byte("CLUSTER"), []byte("COUNT"), formatParts(parts)}, j.args...)...)
	reply, err := j.Cluster.Fetch(ctx, node, request, held.Grow)
	if err != nil {
		return nil, err
	}
	list, subtotal, _ := bytes.Cut(reply, lineEnd)
	if moved, err = parseParts(list); err != nil || len(moved) == len(parts) {
		return moved, err
	}
	return moved, j.total.add(subtotal)
}

// CountForPeer is the other end of runOn. Its reply is one string: a line with the parts that are not here,
// and then the total of the others.
func (s *Server) CountForPeer(c *command.Call) error {
	parts, err := parseParts(c.Args.Bytes())
	if err != nil {
		return err
	}
	j, err := s.newJob(c, parts)
	if err != nil {
		return err
	}
	if mayCopyEverything(c) { // so it is a node, which has applied its own client's rules
		j.guard = nil
	}
	var reply resp.Writer
	return j.start(c, func(ctx context.Context) error {
		moved, err := j.runHere(ctx, parts)
		if err == nil {
			err = j.memory.Grow(len(j.total.lines) * len(":4294967296000\r\n"))
		}
		if err == nil {
			reply.Raw(string(formatParts(moved)) + "\r\n")
			j.total.write(&reply)
		}
		return err
	}, func(c *command.Call) error {
		c.Reply.Bulk(reply.Take())
		return nil
	})
}

func mayCopyEverything(c *command.Call) bool {
	args := bytes.Fields([]byte("PSYNC ? -1"))
	psync := c.Table().Find(args)
	return psync != nil && c.Session.Permit(psync, args, command.AsQuestion) == nil
}

func formatParts(parts []int) (list []byte) {
	for _, part := range parts {
		list = append(strconv.AppendInt(list, int64(part), 10), ' ')
	}
	return list
}

func parseParts(list []byte) (parts []int, err error) {
	for text := range bytes.FieldsSeq(list) {
		part, err := strconv.ParseUint(string(text), 10, 31)
		if err != nil {
			return nil, errPart
		}
		if len(parts) == MaxParts {
			return nil, command.Errorf("ERR more than %d parts", MaxParts)
		}
		parts = append(parts, int(part))
	}
	return parts, nil
}
