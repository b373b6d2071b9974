package replication

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// A FailoverState is how far FAILOVER has come.
type FailoverState string

// The states, in order.
const (
	NoFailover FailoverState = "no-failover"
	// AwaitingReplica means that writes wait until a replica has all the earlier ones.
	AwaitingReplica FailoverState = "waiting-for-sync"
	// HandingOver means that this server follows that replica, which has not yet agreed to lead.
	HandingOver FailoverState = "failover-in-progress"
)

// catchUpPoll is how often a failover looks at the replicas' offsets.
const catchUpPoll = 5 * time.Millisecond

const errClusterFailover command.Error = "ERR FAILOVER not allowed in cluster mode. Use CLUSTER FAILOVER command instead."

var (
	errHandedOver = errors.New("the replica has taken over")
	errAborted    = errors.New("a client sent FAILOVER ABORT")
	errLagging    = errors.New("no replica caught up before the timeout")
)

// A failover is a primary's effort to change places with a replica.
type failover struct {
	target  config.Address // zero for whichever catches up first
	timeout time.Duration  // zero for none
	force   bool

	// The first call of decide gives the outcome, and ends decided. Then over ends, once the role is final.
	decided, over context.Context
	decide        context.CancelCauseFunc

	state FailoverState // needs mu
	// requested means that the target may have been told to lead. Only the link uses it.
	requested bool
}

// Failover returns nil, unless writes must wait for a failover. The context ends with that.
func (n *Node) Failover() context.Context {
	if f := n.failover.Load(); f != nil {
		return f.over
	}
	return nil
}

// failoverState needs mu.
func (n *Node) failoverState() FailoverState {
	if f := n.failover.Load(); f != nil {
		return f.state
	}
	return NoFailover
}

// startFailover holds every shard, so no write is under way once it has replied.
func (n *Node) startFailover(c *command.Call) error {
	if c.Settings().ClusterEnabled {
		return errClusterFailover
	}
	if c.Args.Len() == 1 && c.Args.Word("ABORT") {
		return n.abortFailover(c)
	}
	f, named := parseFailover(&c.Args)
	if err := c.Args.Done(); err != nil {
		return err
	}
	replicas := n.Status().Replicas
	target := slices.IndexFunc(replicas, func(r ReplicaStatus) bool { return f.aimsAt(r.Address) })
	switch {
	case n.Failover() != nil:
		return command.Error("ERR FAILOVER already in progress.")
	case n.Store.Following() || c.Settings().ReplicaOf != config.Address{}:
		return command.Error("ERR FAILOVER is not valid when server is a replica.")
	case len(replicas) == 0:
		return command.Error("ERR FAILOVER requires connected replicas.")
	case f.force && (f.timeout == 0 || !named):
		return command.Error("ERR FAILOVER with force option requires both a timeout and target HOST and IP.")
	case named && target < 0:
		return command.Error("ERR FAILOVER target HOST and PORT is not a replica.")
	case named && !replicas[target].Online:
		return command.Error("ERR FAILOVER target replica is not online.")
	}
	var finish context.CancelFunc
	f.decided, f.decide = context.WithCancelCause(context.Background())
	f.over, finish = context.WithCancel(context.Background())
	n.failover.Store(f)
	go func() {
		defer finish()
		defer n.failover.Store(nil)
		n.runFailover(f)
	}()
	c.Reply.OK()
	return nil
}

func parseFailover(a *command.Args) (f *failover, named bool) {
	const longest = 1 << 40 // milliseconds, which still fit a Duration
	f = &failover{state: AwaitingReplica}
	for a.More() {
		switch {
		case f.timeout == 0 && a.Len() >= 2 && a.Word("TIMEOUT"):
			if f.timeout = time.Duration(min(max(a.Int(), 0), longest)) * time.Millisecond; f.timeout == 0 {
				a.Fail(command.Error("ERR FAILOVER timeout must be greater than 0"))
			}
		case !named && a.Len() >= 3 && a.Word("TO"):
			f.target, named = config.Address{Host: string(a.Bytes()), Port: int(a.Int())}, true
		case !f.force && a.Word("FORCE"):
			f.force = true
		default:
			a.Fail(command.ErrSyntax)
		}
	}
	return f, named
}

func (f *failover) succeeded() bool { return errors.Is(context.Cause(f.decided), errHandedOver) }

func (f *failover) aimsAt(replica config.Address) bool {
	return replica.Port == f.target.Port && strings.EqualFold(replica.Host, f.target.Host)
}

func (n *Node) abortFailover(c *command.Call) error {
	f := n.failover.Load()
	if f != nil {
		f.decide(errAborted)
	}
	if f == nil || f.succeeded() {
		return command.Error("ERR No failover in progress.")
	}
	c.AfterTransaction(func() { <-f.over.Done() })
	c.Reply.OK()
	return nil
}

// runFailover steps down before the target steps up, so that the two never both take writes.
func (n *Node) runFailover(f *failover) {
	n.Log.Info("A failover has begun, so writes wait")
	if target, found := n.awaitTarget(f); found {
		n.switchTo(target)
		if <-f.decided.Done(); f.succeeded() {
			n.Log.Info("The failover is complete", "primary", target)
			return
		}
		n.switchTo(config.Address{})
	}
	n.Log.Warn("The failover has been given up", "cause", context.Cause(f.decided))
}

func (n *Node) awaitTarget(f *failover) (target config.Address, found bool) {
	n.atRest(func(*keyspace.Tx) { n.backlog.Signal(getAck) }) // after any writes of FAILOVER's own transaction
	for started := time.Now(); f.decided.Err() == nil; time.Sleep(catchUpPoll) {
		late := f.timeout > 0 && time.Since(started) >= f.timeout
		if target, found = n.chooseTarget(f, late && f.force); found {
			break
		} else if late {
			f.decide(errLagging)
		}
	}
	return target, found
}

// chooseTarget wants a replica that has the whole stream, pings included, so that this server can resume from it.
func (n *Node) chooseTarget(f *failover, forced bool) (config.Address, bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, replica := range n.feeds {
		wanted := f.aimsAt(replica.address) || f.target == config.Address{} && replica.address.Port != 0
		if wanted && replica.online && replica.applied == n.backlog.End() {
			f.state = HandingOver
			return replica.address, true
		}
	}
	if forced {
		f.state = HandingOver
		n.Log.Warn("The replica has not caught up, so the failover loses the writes that it lacks", "replica", f.target)
	}
	return f.target, forced
}

// linkFailed gives a failover up, unless the target may have taken over and only its answer is
// lost. Then the link asks again.
func (n *Node) linkFailed(err error) {
	if f := n.failover.Load(); f != nil && !f.requested {
		f.decide(err)
	}
}

// takeOver answers the word FAILOVER in a PSYNC from this server's primary.
func (n *Node) takeOver(id string) error {
	switch s := n.Status(); {
	case n.Settings.Get().ClusterEnabled:
		return errClusterFailover
	case s.Link == nil && id == s.FormerID && id != "": // it has taken over, but the answer was lost
	case s.Link == nil:
		return command.Error("ERR PSYNC FAILOVER can't be sent to a master.")
	case id != s.ID:
		return command.Error("ERR PSYNC FAILOVER replid must match my replid.")
	case n.Files.Loading():
		return command.ErrLoading
	default:
		n.switchTo(config.Address{})
	}
	return nil
}
