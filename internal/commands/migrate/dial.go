package migrate

import (
	"bytes"
	"context"
	"sync"
	"time"

	"github.com/bitloom/bitloom/internal/command"
)

// unclaimedLife is how long a connection is kept for a command that may never run again, as when its client has left.
const unclaimedLife = 10 * time.Second

// A ticket names a connection that a session has opened for its MIGRATE.
type ticket struct {
	session           *command.Session
	address, greeting string
	timeout           time.Duration
}

var unclaimed sync.Map // of *target, by ticket

func ticketOf(c *command.Call, o options) ticket {
	return ticket{c.Session, o.address, string(bytes.Join(o.encodeGreeting(), nil)), o.timeout}
}

// claim returns what connectFirst has opened, or nil.
func claim(c *command.Call, o options) *target {
	found, _ := unclaimed.LoadAndDelete(ticketOf(c, o))
	to, _ := found.(*target)
	return to
}

// connectFirst connects while the client waits with no shard held, and then has the command run again.
func connectFirst(c *command.Call, o options) error {
	ticket, greeting := ticketOf(c, o), o.encodeGreeting()
	tried, finish := context.WithCancel(context.Background())
	var failure error
	go func() {
		defer finish()
		var to *target
		if to, failure = connect(ticket.address, ticket.timeout, greeting); failure != nil {
			return
		}
		if _, taken := unclaimed.LoadOrStore(ticket, to); taken {
			to.close()
		}
		time.AfterFunc(unclaimedLife, func() {
			if unclaimed.CompareAndDelete(ticket, to) {
				to.close()
			}
		})
	}()
	return c.Wait(command.Wait{Until: tried, Then: func(c *command.Call, unblocked bool) error {
		if unblocked {
			return errConnect
		} else if failure != nil {
			return failure
		}
		return c.Wait(command.Wait{Until: tried}) // it is over, and so runs the handler again
	}})
}
