package linearizability

import (
	"strings"
	"testing"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/assert"
)

// An event is a request with its times. Commands joined by ";" are a transaction.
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
			{0, 1, 2, "SETBIT mon 0 1", zero},
			{1, 3, 4, "BITCOUNT mon", one},
		}, zero},
		"a pipeline out of order": {[]event{
			{0, 1, 2, "SETBIT mon 0 1", zero},
			{0, 1, 2, "BITCOUNT mon", one},
		}, zero},
		"half a DEL": {[]event{
			{0, 1, 2, "SETBIT mon 0 1", zero},
			{0, 3, 4, "SETBIT tue 0 1", zero},
			{0, 5, 8, "DEL mon tue", two},
			{1, 6, 7, "EXISTS mon tue", two},
		}, one},
		"half a transaction": {[]event{
			{0, 1, 4, "PFADD home ann; PFADD shop bob", "*2\r\n" + one + one},
			{1, 2, 3, "PFCOUNT home shop", two},
		}, one},
		"a BITOP that reads its source late": {[]event{
			{0, 1, 2, "SETBIT mon 0 1", zero},
			{0, 3, 8, "BITOP OR tue mon", one},
			{1, 4, 5, "EXISTS tue", one},
			{1, 6, 7, "SETBIT mon 0 0", one},
			{1, 9, 10, "BITCOUNT tue", one},
		}, zero},
		"an EXEC that ignores its watch": {[]event{
			{0, 1, 2, "WATCH mon", "+OK\r\n"},
			{1, 3, 4, "SETBIT mon 0 1", zero},
			{0, 5, 6, "EXISTS tue; EXISTS wed", "*-1\r\n"},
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
		r := request{client: e.client, index: sent[e.client], atomic: strings.Contains(e.commands, ";")}
		sent[e.client]++
		for command := range strings.SplitSeq(e.commands, ";") {
			r.commands = append(r.commands, strings.Fields(command))
		}
		history = append(history, porcupine.Operation{
			ClientId: e.client, Input: r, Call: e.call, Output: e.reply, Return: e.returned,
		})
	}
	return history
}
