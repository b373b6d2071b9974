package importer

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/bitloom/bitloom/internal/tools/cli"
	"github.com/bitloom/bitloom/internal/tools/dictionary"
)

// A writer adds batches to the server's keys.
type writer struct {
	server *cli.Server
	dict   dictionary.Dictionary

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
			return fmt.Errorf("%q: %w", w.server.Parts.Key(owners[i].key, owners[i].part), err)
		}
		if !owners[i].hll {
			w.newBits += n
		}
	}
	return err
}

func (w *writer) command(g *group, ids []string) []any {
	key, dict := w.server.Parts.Key(g.key, g.part), w.dict.Part(g.part).Key()
	switch {
	case g.hll:
		return cli.Command(ids, "PFADD", key)
	case dict != "":
		return cli.Command(ids, "ID.MARK", dict, key)
	}
	return cli.Command(ids, "BM.ADD", key)
}

// checkKinds refuses to treat a HyperLogLog as a bitmap. The server would allow it, since both are strings.
func checkKinds(ctx context.Context, server *cli.Server, groups []*group) error {
	var keys []string
	places := map[string]int{}
	for _, g := range groups {
		if _, listed := places[g.key]; !listed {
			places[g.key], keys = len(keys), append(keys, g.key)
		}
	}
	kinds, err := server.Kinds(ctx, keys)
	if err != nil {
		return err
	}
	for _, g := range groups {
		want := cli.Bitmap
		if g.hll {
			want = cli.HyperLogLog
		}
		if kind := kinds[places[g.key]]; kind != want && kind != cli.Empty {
			return fmt.Errorf("%q holds %s, not %s", g.key, kind, want)
		}
	}
	return nil
}
