package archive

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/bitloom/bitloom/internal/persist/disk"
	"github.com/bitloom/bitloom/internal/tools/cli"
	"github.com/bitloom/bitloom/internal/tools/dictionary"
)

// Archive is the subcommand that writes files.
var Archive = cli.Tool{
	Name:    "archive",
	Summary: "Writes bitmaps to Parquet files, as rows of key and id.",
	Syntax:  "--match PATTERN --to DIR [--dict KEY] [--merge] [--delete]",
	Details: `Each string that matches gets a file, which is synced, read back and checked.
HyperLogLogs and other types are left alone. A key that changes meanwhile is never
deleted, and an earlier file never loses an id. It is safe to run again after a failure.`,
	Required: []string{"match", "to"},
	Define: func(flags *flag.FlagSet) cli.Action {
		var a archiver
		flags.StringVar(&a.pattern, "match", "", "the keys to archive, as a `PATTERN` of SCAN's, such as 'login:2026*'")
		flags.StringVar(&a.dir, "to", "", "the `DIR` for the files, which is made if need be")
		flags.StringVar(&a.dictKey, "dict", "", "the dictionary `KEY` from which to add a column of real ids")
		flags.BoolVar(&a.merge, "merge", false, "bring a key's earlier file up to date, by adding the key's ids to it")
		flags.BoolVar(&a.delete, "delete", false, "delete each key once its file has been checked")
		return a.run
	},
}

type archiver struct {
	pattern, dir, dictKey string
	merge, delete         bool
	dict                  dictionary.Dictionary
}

func (a *archiver) run(ctx context.Context, server *cli.Server, _ []string) (err error) {
	if a.dict, err = dictionary.Open(ctx, server, a.dictKey); err != nil {
		return err
	}
	keys, err := bitmapsMatching(ctx, server, a.pattern)
	if err != nil {
		return err
	}
	if err := makeDir(a.dir); err != nil {
		return err
	}
	if a.merge { // of two merges at once, the slower would undo the other
		lock, err := disk.OS{}.Lock(a.dir)
		if err != nil {
			return err
		}
		defer lock.Close()
	}
	return each(keys, "archived", func(key string) (string, error) { return a.archive(ctx, server, key) })
}

func bitmapsMatching(ctx context.Context, server *cli.Server, pattern string) (bitmaps []string, err error) {
	const page = 10_000
	var keys []string
	for key, err := range server.Strings(ctx, pattern) {
		if err != nil {
			return nil, err
		}
		keys = append(keys, key)
	}
	slices.Sort(keys)
	keys = slices.Compact(keys)
	for some := range slices.Chunk(keys, page) {
		kinds, err := server.Kinds(ctx, some)
		if err != nil {
			return nil, err
		}
		for i, key := range some {
			if kinds[i] != cli.HyperLogLog {
				bitmaps = append(bitmaps, key)
			}
		}
	}
	if len(bitmaps) < len(keys) {
		fmt.Printf("Leaving %s alone.\n", cli.Count(len(keys)-len(bitmaps), "HyperLogLog"))
	}
	if len(bitmaps) == 0 {
		return nil, fmt.Errorf("no bitmap matches %q", pattern)
	}
	return bitmaps, nil
}

func (a *archiver) archive(ctx context.Context, server *cli.Server, key string) (outcome string, err error) {
	path := filepath.Join(a.dir, fileName(key))
	err = server.Watch(ctx, func(tx *redis.Tx) error {
		m, err := a.save(ctx, server, key, path)
		outcome = fmt.Sprintf("%q: %s in %s", key, cli.Count(int(m.IDs), "id"), path)
		if err != nil || !a.delete {
			return err
		}
		outcome += ", deleted"
		_, err = tx.TxPipelined(ctx, func(pipe redis.Pipeliner) error { return pipe.Unlink(ctx, key).Err() })
		return err
	}, key)
	if errors.Is(err, redis.TxFailedErr) {
		err = refusal("it changed meanwhile, so it was not deleted; " + path + " has what it was before")
	}
	return outcome, err
}

// save succeeds only if path durably holds the key as it was at one moment, and any ids that it held before.
func (a *archiver) save(ctx context.Context, server *cli.Server, key, path string) (m manifest, err error) {
	m.Key = []byte(key)
	var old *earlier
	if a.merge {
		if old, err = openEarlier(ctx, path, key, a.dict); err != nil {
			return m, err
		}
	}
	if old != nil {
		defer old.bytes.Close()
	}
	partial, err := os.Create(filepath.Join(filepath.Dir(path), "."+rand.Text()+".partial"))
	if err != nil {
		return m, err
	}
	defer os.Remove(partial.Name())
	defer partial.Close()

	err = server.Watch(ctx, func(tx *redis.Tx) error { return a.download(ctx, tx, old, partial, &m) }, key)
	if errors.Is(err, redis.TxFailedErr) || redis.HasErrorPrefix(err, "WRONGTYPE") {
		return m, errChanged
	}
	if err != nil {
		return m, err
	}
	if err := partial.Sync(); err != nil {
		return m, err
	}
	if err := check(ctx, partial.Name(), m); err != nil {
		return m, err
	}
	// Unlike a rename, a link cannot replace a file. An earlier one will do if it holds the same.
	if old != nil {
		err = os.Rename(partial.Name(), path)
	} else if err = os.Link(partial.Name(), path); errors.Is(err, fs.ErrExist) {
		err = check(ctx, path, m)
	}
	if err != nil {
		return m, err
	}
	return m, errors.Join(syncFile(path), disk.OS{}.SyncDir(filepath.Dir(path)))
}

const errChanged = refusal("it changed while it was being read, so it was left alone")

// download encodes a watched key, and ends with a transaction that fails if the key has changed.
func (a *archiver) download(ctx context.Context, tx *redis.Tx, old *earlier, out *os.File, m *manifest) error {
	key := string(m.Key)
	expiry := redis.NewIntCmd(ctx, "PEXPIRETIME", key)
	if err := tx.Process(ctx, expiry); err != nil {
		return err
	}
	if expiry.Val() == -2 {
		return errChanged
	}
	length, err := tx.StrLen(ctx, key).Result()
	if err != nil {
		return err
	}
	m.Length, m.ExpiresAt = length, max(expiry.Val(), 0)

	progress := cli.StartProgress(fmt.Sprintf("Writing %q", key), length)
	defer progress.Close()
	fetch := func(offset int64) ([]byte, error) {
		block, err := tx.GetRange(ctx, key, offset, offset+blockSize-1).Bytes()
		progress.Add(len(block))
		return block, err
	}
	if old != nil {
		fetch = old.joinedTo(fetch, m)
	}
	if a.dictKey == "" {
		err = writePlain(out, m, fetch)
	} else {
		m.Dictionary = []byte(a.dictKey)
		err = writeNamed(ctx, out, m, fetch, a.dict)
	}
	if err != nil {
		return err
	}
	_, err = tx.TxPipelined(ctx, func(pipe redis.Pipeliner) error { return pipe.Exists(ctx, key).Err() })
	return err
}

// check reads a whole file, which must hold what the manifest describes.
func check(ctx context.Context, path string, want manifest) error {
	progress := cli.StartProgress(fmt.Sprintf("Checking %q", want.Key), want.Length)
	defer progress.Close()
	err := withReader(path, func(r *reader) error {
		if !reflect.DeepEqual(r.manifest, want) {
			return refusal("it already holds another version of the key; --merge adds the key's ids to it")
		}
		return r.blocks(func(_ int64, block []byte) error {
			progress.Add(len(block))
			return ctx.Err()
		})
	})
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
