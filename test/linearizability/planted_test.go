package linearizability

import (
	"strings"
	"testing"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/assert"
)

// An event is a request with its times. Commands joined by ";" are a transaction, and by "," a script.
type event struct {
	client         int
	call, returned int64
	commands       string
	reply          string
}

func TestTheModelRejectsPlantedFaults(t *testing.T) {
	const zero, one, two = ":0\r\n", ":1\r\n", ":2\r\n"
	for name, test := range map[string]struct {
		events []event
		fault  string // replaces the last event's reply
	}{
		"a stale read": {[]event{
			{0, 1, 2, "SETBIT {b}mon 0 1", zero},
			{1, 3, 4, "BITCOUNT {b}mon", one},
		}, zero},
		"a pipeline out of order": {[]event{
			{0, 1, 2, "SETBIT {b}mon 0 1", zero},
			{0, 1, 2, "BITCOUNT {b}mon", one},
		}, zero},
		"half a DEL": {[]event{
			{0, 1, 2, "SETBIT {b}mon 0 1", zero},
			{0, 3, 4, "SETBIT {b}tue 0 1", zero},
			{0, 5, 8, "DEL {b}mon {b}tue", two},
			{1, 6, 7, "EXISTS {b}mon {b}tue", two},
		}, one},
		"half a transaction": {[]event{
			{0, 1, 4, "PFADD {b}home ann; PFADD {b}shop bob", "*2\r\n" + one + one},
			{1, 2, 3, "PFCOUNT {b}home {b}shop", two},
		}, one},
		"a BITOP that reads its source late": {[]event{
			{0, 1, 2, "SETBIT {b}mon 0 1", zero},
			{0, 3, 8, "BITOP OR {b}tue {b}mon", one},
			{1, 4, 5, "EXISTS {b}tue", one},
			{1, 6, 7, "SETBIT {b}mon 0 0", one},
			{1, 9, 10, "BITCOUNT {b}tue", one},
		}, zero},
		"a lazy BITOP whose result is seen before it is computed": {[]event{
			{0, 1, 6, "BITOP OR {b}tue {b}pattern", ":16\r\n"},
			{1, 2, 3, "EXISTS {b}tue", one},
			{1, 4, 5, "BITCOUNT {b}tue", ":64\r\n"},
		}, zero},
		"a lazy BITOP whose result undoes a later write": {[]event{
			{0, 1, 6, "BITOP OR {b}tue {b}pattern", ":16\r\n"},
			{1, 2, 3, "EXISTS {b}tue", one},
			{1, 4, 5, "SETBIT {b}tue 0 1", zero},
			{1, 7, 8, "GETBIT {b}tue 0", one},
		}, zero},
		"half a script": {[]event{
			{0, 1, 4, "SETBIT {b}mon 0 1, SETBIT {b}tue 0 1", "*2\r\n" + zero + zero},
			{1, 2, 3, "EXISTS {b}mon {b}tue", two},
		}, one},
		"a write in the middle of a script": {[]event{
			{1, 2, 3, "SETBIT {b}mon 0 1", zero},
			{0, 1, 4, "GETBIT {b}mon 0, GETBIT {b}mon 0", "*2\r\n" + one + one},
		}, "*2\r\n" + zero + one},
		"one element for two waiters": {[]event{
			{0, 3, 4, "RPUSH {b}urgent a", one},
			{1, 1, 5, "BLPOP {b}urgent 1", "*2\r\n" + bulk("{b}urgent") + bulk("a")},
			{2, 2, 6, "BLPOP {b}urgent 1", nullArray},
		}, "*2\r\n" + bulk("{b}urgent") + bulk("a")},
		"an element lost to a waiter that timed out": {[]event{
			{1, 1, 4, "BLPOP {b}urgent 1", nullArray},
			{0, 2, 3, "RPUSH {b}urgent a", one},
			{0, 5, 6, "LLEN {b}urgent", one},
		}, zero},
		"a waiter served in the middle of a transaction": {[]event{
			{1, 1, 4, "BLPOP {b}urgent 1", "*2\r\n" + bulk("{b}urgent") + bulk("a")},
			{0, 2, 3, "RPUSH {b}urgent a; LLEN {b}urgent", "*2\r\n" + one + one},
		}, "*2\r\n" + one + zero},
		"half a BLMOVE": {[]event{
			{1, 1, 6, "BLMOVE {b}urgent {b}later LEFT RIGHT 1", bulk("a")},
			{0, 2, 3, "RPUSH {b}urgent a", one},
			{0, 4, 5, "LLEN {b}urgent; LLEN {b}later", "*2\r\n" + zero + one},
		}, "*2\r\n" + zero + zero},
		"an EXEC that ignores its watch": {[]event{
			{0, 1, 2, "WATCH {b}mon", "+OK\r\n"},
			{1, 3, 4, "SETBIT {b}mon 0 1", zero},
			{0, 5, 6, "EXISTS {b}tue; EXISTS {b}wed", "*-1\r\n"},
		}, "*2\r\n" + zero + zero},
	} {
		t.Run(name, func(t *testing.T) {
			model, history := layout{bytes: 16}.model(), historyOf(test.events)
			assert.True(t, porcupine.CheckOperations(model, history), "without the fault")
			history[len(history)-1].Output = test.fault
			assert.False(t, porcupine.CheckOperations(model, history), "with the fault")
		})
	}
}

func historyOf(events []event) (history []porcupine.Operation) {
	var sent [clients]int
	for _, e := range events {
		r := request{client: e.client, index: sent[e.client]}
		if strings.Contains(e.commands, ";") {
			r.way = inMulti
		} else if strings.Contains(e.commands, ",") {
			r.way = inScript
		}
		sent[e.client]++
		for command := range strings.SplitSeq(strings.ReplaceAll(e.commands, ",", ";"), ";") {
			r.commands = append(r.commands, strings.Fields(command))
		}
		history = append(history, porcupine.Operation{
			ClientId: e.client, Input: r, Call: e.call, Output: e.reply, Return: e.returned,
		})
	}
	return history
}
