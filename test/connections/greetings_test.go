package connections

import (
	"strings"
	"testing"
)

// These clients are not run anywhere in the tests. Each sends its greeting, with the options that
// lengthen it, before it reads a reply, and gives up or mistakes the server if a reply is another.
func TestTheGreetingsOfJavaAndDotNetClientsAreAnsweredAsByRedis(t *testing.T) {
	const hello = "%[server redis version 8.8.0 proto 3 id …"
	connect := start(t, "--requirepass", "sesame")
	for name, exchanges := range map[string][][2]string{
		"Lettuce": {
			{"HELLO 3 AUTH default sesame SETNAME app", hello}, {"SELECT 1", "OK"},
			{"CLIENT SETINFO lib-name Lettuce(spring-data-redis_v3)", "OK"}, {"CLIENT SETINFO lib-ver 7.0.0.RELEASE/abc", "OK"},
			{"CLIENT MAINT_NOTIFICATIONS on moving-endpoint-type none", "-ERR unknown subcommand…"},
		},
		"Redisson": {{"AUTH default sesame", "OK"}, {"HELLO 3", hello}, {"SELECT 1", "OK"}, {"CLIENT SETNAME app", "OK"}, {"PING", "PONG"}},
		"StackExchange.Redis": {
			{"AUTH sesame", "OK"}, {"CONFIG GET timeout", "[timeout 0]"}, {"CONFIG GET databases", "[databases 16]"},
			{"CONFIG GET replica-read-only", "[replica-read-only yes]"}, {"CONFIG GET slave-read-only", "[slave-read-only yes]"},
			{"SENTINEL MASTERS", "-ERR unknown command…"}, {"INFO replication", "# Replication\r\nrole:master\r\n…"},
			{"INFO server", "# Server\r\nredis_version:8.8.0\r\n…"}, {"CLUSTER NODES", "-ERR This instance has cluster support disabled"},
			{`ECHO "\x00\xff\r\n"`, "\x00\xff\r\n"},
		},
	} {
		var commands, replies []string
		for _, exchange := range exchanges {
			commands, replies = append(commands, exchange[0]), append(replies, exchange[1])
		}
		t.Log(name)
		connect().expect(strings.Join(commands, ";"), replies...)
	}
}
