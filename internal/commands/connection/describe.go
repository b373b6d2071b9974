package connection

import (
	"fmt"

	"github.com/bitloom/bitloom/internal/observe/clients"
)

// Describe appends the client's line of CLIENT LIST. argv-mem and obl, which clients
// parse, are zero: arguments lie in the query buffer, and waiting replies in the list.
func Describe(dst []byte, s clients.Info) []byte {
	last, protocol := "NULL", 2
	if s.Last != nil {
		last = s.Last.FullName()
	}
	if s.RESP3 {
		protocol = 3
	}
	events := "r"
	if s.Draining {
		events = "rw"
	}
	return fmt.Appendf(dst, "id=%d addr=%s laddr=%s fd=%d name=%s age=%d idle=%d flags=%s db=%d sub=%d psub=%d ssub=%d "+
		"multi=%d watch=%d qbuf=%d qbuf-free=%d argv-mem=0 multi-mem=%d obl=0 oll=%d omem=%d tot-mem=%d "+
		"events=%s cmd=%s user=%s redir=%d resp=%d lib-name=%s lib-ver=%s tot-net-in=%d tot-net-out=%d tot-cmds=%d\n",
		s.ID, s.Address, s.LocalAddress, s.FD, s.Name, s.Age(), int(s.Idle.Seconds()), flags(&s), s.DB,
		s.Channels, s.Patterns, s.Shards, s.Transaction.Queued, s.Transaction.Watched, s.Unread, max(s.InputSize-clients.Overhead-s.Unread, 0),
		s.Transaction.Memory, s.Pieces, s.Backlog, s.InputSize+s.Transaction.Memory+s.Backlog,
		events, last, s.User, s.Redirect, protocol, s.LibName, s.LibVersion, s.BytesIn, s.BytesOut, s.Commands)
}

func flags(s *clients.Info) (letters string) {
	for _, flag := range []struct {
		letter string
		set    bool
	}{
		{"O", s.Monitor}, {"S", s.Peer == clients.Replica}, {"M", s.Peer == clients.Primary},
		{"P", s.Subscribed}, {"x", s.Transaction.Queued >= 0}, {"b", s.Blocked}, {"t", s.Redirect >= 0},
		{"B", s.Broadcast}, {"U", s.Unix}, {"e", s.NoEvict}, {"T", s.NoTouch},
	} {
		if flag.set {
			letters += flag.letter
		}
	}
	if letters == "" {
		return "N"
	}
	return letters
}
