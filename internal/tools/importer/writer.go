package importer

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/bitloom/bitloom/internal/tools/cli"
)

// A writer adds batches to the server's keys.
type writer struct {
	server *cli.Server
	dict   string

	begun   bool
	newBits int64
}

func (w *writer) write(ctx context.Context, b *batch) error {
	if err := checkKinds(ctx, w.server, b.groups); err != nil {
		return err
	}
	var owners []*group
	pipe := w.server.Pipeline()
	for _, g := range b.groups {
		for ids := range b.chunks(g) {
			pipe.Do(ctx, w.command(g, ids)...)
			owners, w.begun = append(owners, g), true
		}
	}
	replies, err := pipe.Exec(ctx)
	for i, reply := range replies {
		n, err := reply.(*redis.Cmd).Int64()
		if err != nil {
			return fmt.Errorf("%q: %w", owners[i].key, err)
		}
		if !owners[i].hll {
			w.newBits += n
		}
	}
	return err
}

func (w *writer) command(g *group, ids []string) []any {
	switch {
	case g.hll:
		return cli.Command(ids, "PFADD", g.key)
	case w.dict != "":
		return cli.Command(ids, "ID.MARK", w.dict, g.key)
	}
	return cli.Command(ids, "BM.ADD", g.key)
}

// checkKinds refuses to treat a HyperLogLog as a bitmap. The server would allow it, since both are strings.
func checkKinds(ctx context.Context, server *cli.Server, groups []*group) error {
	keys := make([]string, len(groups))
	for i, g := range groups {
		keys[i] = g.key
	}
	kinds, err := server.Kinds(ctx, keys)
	for i, kind := range kinds {
		want := cli.Bitmap
		if groups[i].hll {
			want = cli.HyperLogLog
		}
		if kind != want && kind != cli.Empty {
			return fmt.Errorf("%q holds %s, not %s", keys[i], kind, want)
		}
	}
	return err
}
