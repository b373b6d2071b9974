package replication

import (
	"context"
	"io"
	"math"
	"net"
	"strings"

	"github.com/bitloom/bitloom/internal/base/feature"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/net/resp"
)

// A Host is the connection of a session that may become a replica's.
type Host interface {
	Announced() *Announcement
	// HandOver ends the session. Once its replies have left, serve has the connection.
	HandOver(serve func(Conn))
}

// A Conn is a replica's connection, which is read through In and written through Out.
type Conn struct {
	net.Conn
	Ctx context.Context
	In  *resp.Reader
	Out io.Writer
	// Heard tells the server that the replica is not idle.
	Heard func()
}

// An Announcement is what a replica has said of itself.
type Announcement struct {
	// ClusterID is the replica's, if it is a node of a cluster.
	ClusterID string

	address      config.Address
	snapshotOnly bool
	endMark      bool // it takes a snapshot whose length is not known
	newIDs       bool // it can resume under another id
	bitloom      bool
	redis8       bool
	// These leave parts out of the snapshot.
	withoutKeys, withoutLibraries bool
}

// okFromBitloom is how one Bitloom tells another that its primary is one too.
const okFromBitloom = "OK bitloom"

func replConf(c *command.Call) error {
	if c.Args.Len()%2 != 0 {
		return command.ErrSyntax
	}
	a := *c.Session.Host.(Host).Announced()
	for c.Args.More() {
		switch option := c.Args.Bytes(); strings.ToLower(string(option)) {
		case "ack", "getack": // they are never answered
			return nil
		case "listening-port":
			a.address.Port = int(c.Args.IntIn(0, math.MaxUint16, command.ErrNotInteger))
		case "ip-address":
			if a.address.Host = string(c.Args.Bytes()); !config.IsHost(a.address.Host) {
				return command.Error("ERR REPLCONF ip-address must be an address or a host name")
			}
		case "rdb-only":
			a.snapshotOnly = c.Args.IntIn(0, 1, command.ErrNotInteger) == 1
		case "rdb-filter-only":
			c.Args.Fail(a.filter(c.Args.Bytes()))
		case "capa":
			a.note(c.Args.Bytes())
		case "version", "rdb-no-compress", "rdb-no-checksum":
			c.Args.Bytes()
		default:
			return command.Errorf("ERR Unrecognized REPLCONF option: %s", command.Excerpt(option))
		}
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	a.snapshotOnly = a.snapshotOnly || a.withoutKeys // writes could not be applied to a part of the data
	*c.Session.Host.(Host).Announced() = a
	c.Reply.Status(either(a.bitloom, okFromBitloom, "OK"))
	return nil
}

// filter takes the names of the parts that are wanted.
func (a *Announcement) filter(names []byte) error {
	parts, err := resp.SplitWords(names)
	if err != nil {
		return command.Error("ERR Missing rdb-filter-only values")
	}
	for _, part := range parts {
		if !command.IsWord(part, "functions") {
			return command.Errorf("ERR Unsupported rdb-filter-only option: %s", command.Excerpt(part))
		}
	}
	a.withoutKeys, a.withoutLibraries = true, len(parts) == 0
	return nil
}

func (a *Announcement) note(capability []byte) {
	a.endMark = a.endMark || command.IsWord(capability, "eof")
	a.newIDs = a.newIDs || command.IsWord(capability, "psync2")
	a.bitloom = a.bitloom || command.IsWord(capability, "bitloom")
	a.redis8 = a.redis8 || command.IsWord(capability, "rdb-channel-repl")
}

// lacks returns what the replica is not known to have.
func (a *Announcement) lacks(s *config.Settings) feature.Set {
	if a.bitloom || a.snapshotOnly {
		return 0
	}
	return feature.Extensions | feature.Dictionaries | feature.Windows | either(a.redis8, 0, feature.FieldExpiry) |
		either(s.ReplicasHaveRedisBloom, 0, feature.RedisBloom) | either(s.ReplicasHaveNewStreams, 0, feature.NewStreams)
}
