package acl

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/command"
)

// BenchmarkPermit measures all that the dispatcher does for ACL, once for each command at most.
func BenchmarkPermit(b *testing.B) {
	for name, rules := range map[string]string{"unrestricted": "+@all ~* &*", "patterns": "+@write ~other:* ~sign:*"} {
		b.Run(name, func(b *testing.B) {
			users, _ := start(b, strings.Fields("--user default "+rules)...)
			session, args := &command.Session{Guard: users.NewLogin(nil)}, bytes.Fields([]byte("set sign:10000001:202701 v"))
			c := table.Find(args)
			var err error
			for b.Loop() {
				err = session.Permit(c, args, command.FromClient)
			}
			require.NoError(b, err)
		})
	}
}
