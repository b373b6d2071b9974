package linearizability

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/require"
)

var queueKeys = []string{"{b}urgent", "{b}later"}

// A queue is a list's elements, each followed by a space, so that states can be compared.
type queue string

func (s *state) queue(key string) *queue { return &s.queues[slices.Index(queueKeys, key)] }

func (q *queue) len() int { return strings.Count(string(*q), " ") }

func (q *queue) push(element string) { *q += queue(element + " ") }

func (q *queue) pop() string {
	element, rest, _ := strings.Cut(string(*q), " ")
	*q = queue(rest)
	return element
}

// runOnQueues lets a blocking command take effect at one instant between its call and its reply,
// like any other. So it may time out only if its lists were all empty at some such instant.
func (s *state) runOnQueues(args []string, null string) string {
	q := s.queue(args[1])
	switch args[0] {
	case "RPUSH":
		q.push(args[2])
		return integer(q.len())
	case "LLEN":
		return integer(q.len())
	case "LPOP", "BLMOVE":
		if q.len() == 0 {
			return null
		}
		element := q.pop()
		if args[0] == "BLMOVE" {
			s.queue(args[2]).push(element)
		}
		return bulk(element)
	}
	for _, key := range args[1 : len(args)-1] { // of BLPOP
		if q := s.queue(key); q.len() > 0 {
			return "*2\r\n" + bulk(key) + bulk(q.pop())
		}
	}
	return null
}

// nullOf returns the reply of a pop that finds nothing.
func (r request) nullOf(name string) string {
	if name == "BLPOP" && r.way != inScript || name == "BLMOVE" && r.way == alone {
		return nullArray
	}
	return nullBulk
}

// asServed narrows a BLPOP to the key in its reply. One that has waited is served from the
// list that was filled first, which need not be the first of its keys that has an element.
func (r request) asServed(reply string) request {
	if args := r.commands[0]; r.way == alone && args[0] == "BLPOP" {
		for _, key := range args[1 : len(args)-1] {
			if strings.Contains(reply, bulk(key)) {
				r.commands = [][]string{{"BLPOP", key, "0"}}
			}
		}
	}
	return r
}

// queueCommand pops a little more often than it pushes, so that clients often wait.
func (a *actor) queueCommand() []string {
	const timeout = "0.003"
	one, other := a.pickTwo(queueKeys)
	switch a.IntN(12) {
	case 0, 1, 2, 3:
		a.pushed++
		return []string{"RPUSH", one, fmt.Sprintf("%d.%d", a.id, a.pushed)}
	case 4, 5:
		return []string{"BLPOP", one, timeout}
	case 6, 7:
		return []string{"BLPOP", one, other, timeout}
	case 8:
		return []string{"BLMOVE", one, other, "LEFT", "RIGHT", timeout}
	case 9:
		return []string{"LPOP", one}
	case 10:
		return []string{"LLEN", one}
	}
	return a.countingCommand()
}

func TestBlockingPopsSeeOneOrder(t *testing.T) {
	served, timedOut := 0, 0
	for _, history := range checkServer(t, layout{bytes: 16}, 60, (*actor).queueCommand) {
		for _, pop := range history {
			if r := pop.Input.(request); r.way == alone && r.commands[0][0] == "BLPOP" {
				timedOut += count(pop.Output == nullArray)
				served += count(slices.ContainsFunc(history, func(push porcupine.Operation) bool {
					args := push.Input.(request).commands[0]
					return args[0] == "RPUSH" && push.Call > pop.Call && strings.HasSuffix(pop.Output.(string), bulk(args[2]))
				}))
			}
		}
	}
	require.Positive(t, served, "no pop was given an element that was sent after it")
	require.Positive(t, timedOut, "no pop timed out")
}
