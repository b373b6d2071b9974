package server

import (
	"runtime/debug"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/across"
	"github.com/bitloom/bitloom/internal/dispatch"
)

func (s *Server) across() *across.Server {
	a := &across.Server{Store: s.store, Settings: s.settings, Host: partHost{server: s}}
	if s.cluster != nil {
		a.Cluster, s.cluster.CountParts = s.cluster, a.CountForPeer
	}
	return a
}

// A partHost holds the parts of BM.ACROSS to the same conditions as clients' commands.
type partHost struct {
	dispatch.NoHost
	server *Server
}

func (h partHost) Conditions() dispatch.Conditions { return h.server.conditions(false, false) }
func (h partHost) PauseEnd() command.Wait          { return h.server.clientPauseEnd() }

func (h partHost) Fault(cause any, _ bool) (abandon bool) {
	h.server.log.Error("A part of BM.ACROSS failed after a fault", "fault", cause, "stack", string(debug.Stack()))
	return false
}
