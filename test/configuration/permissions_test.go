//go:build redis || redisbloom

package configuration

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

// keyRules are users whose verdicts tell what a command needs of each key, and of channels.
var keyRules = map[string]string{
	"none": "", "reader": "%R~*", "writer": "%W~*", "split": "%R~* %W~?*", "all": "~* &*",
	"first": "~a1 &a1", "reader+1": "%R~* ~a1", "writer+1": "%W~* ~a1", "reader+2": "%R~* ~a2", "writer+2": "%W~* ~a2",
}

func withKeyRules(t *testing.T, server *harness.Process) *harness.Client {
	t.Helper()
	client := server.Connect(t, harness.RESP2)
	for name, rules := range keyRules {
		require.NoError(t, client.Do(strings.Fields("ACL SETUSER "+name+" +@all "+rules)...).Err())
	}
	return client
}

// verdicts returns each user's verdict on a command.
func verdicts(client *harness.Client, call []string) map[string]string {
	var names []string
	var dryRuns [][]string
	for name := range keyRules {
		names, dryRuns = append(names, name), append(dryRuns, append([]string{"ACL", "DRYRUN", name}, call...))
	}
	all := map[string]string{}
	for i, reply := range client.Pipeline(dryRuns...) {
		all[names[i]] = reply.Text
	}
	return all
}

// callsOf makes up calls of a command from its COMMAND INFO, with the arguments a1, a2 and so on.
// If its keys are counted, the count is in its place.
func callsOf(info harness.Reply) (calls [][]string) {
	arity, _ := info.Elems[1].Int()
	lengths := []int64{arity}
	if arity < 0 {
		lengths = []int64{-arity, 1 - arity, 4 - arity}
	}
	for _, length := range lengths {
		call := strings.Split(info.Elems[0].Text, "|")
		for len(call) < int(length) {
			call = append(call, "a"+strconv.Itoa(len(call)))
		}
		for _, spec := range info.Elems[8].Elems {
			fields := spec.Elems[len(spec.Elems)-4:] // begin_search and find_keys
			if fields[3].Elems[1].Text == "keynum" {
				at, _ := fields[1].Elems[3].Elems[1].Int()
				call[at] = strconv.Itoa(1 + int(length-at)/5)
			}
		}
		calls = append(calls, call)
	}
	return calls
}

func categoriesOf(info harness.Reply) []string {
	return slices.Sorted(slices.Values(info.Elems[6].Texts()))
}
