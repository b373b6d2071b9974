package archive

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/bitloom/bitloom/internal/tools/cli"
)

// Restore is the subcommand that reads files.
var Restore = cli.Tool{
	Name:    "restore",
	Summary: "Brings archived bitmaps back, with the same bytes and expiry.",
	Syntax:  "DIR|FILE... [--merge | --replace] [--persist]",
	Details: `Each key is built under a temporary name, checked, and then renamed.
A key that exists, or whose expiry has passed, is reported and left out.`,
	Operand: "a directory or file",
	Define: func(flags *flag.FlagSet) cli.Action {
		var r restorer
		flags.BoolVar(&r.merge, "merge", false, "add the archived ids to keys that exist")
		flags.BoolVar(&r.replace, "replace", false, "overwrite keys that exist")
		flags.BoolVar(&r.persist, "persist", false, "restore keys without their expiry")
		return r.run
	},
}

const (
	draftPrefix = "bitloom-restoring:"
	// draftLife is how long a temporary key outlives a restore that was killed.
	draftLife = 10 * time.Minute
)

type restorer struct{ merge, replace, persist bool }

func (r *restorer) run(ctx context.Context, server *cli.Server, operands []string) error {
	if r.merge && r.replace {
		return errors.New("give either --merge or --replace")
	}
	var paths []string
	for _, operand := range operands {
		found, err := filesAt(operand)
		if err != nil {
			return err
		}
		paths = append(paths, found...)
	}
	return each(paths, "restored", func(path string) (outcome string, err error) {
		err = withReader(path, func(file *reader) error {
			outcome = fmt.Sprintf("%q: %s from %s", file.Key, cli.Count(int(file.IDs), "id"), path)
			return r.restore(ctx, server, file)
		})
		return outcome, err
	})
}

func filesAt(path string) (files []string, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == extension {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s has no %s files", path, extension)
	}
	return files, err
}

func (r *restorer) restore(ctx context.Context, server *cli.Server, file *reader) error {
	if err := r.admit(ctx, server, file.manifest); err != nil {
		return err
	}
	draft := draftPrefix + server.TagOf(file.Key) + rand.Text()
	defer server.Unlink(context.WithoutCancel(ctx), draft)
	if err := upload(ctx, server, file, draft); err != nil {
		return err
	}
	watched := []string{draft}
	if !r.merge { // a merge loses none of the writes that come meanwhile
		watched = append(watched, string(file.Key))
	}
	err := server.Watch(ctx, func(tx *redis.Tx) error { return r.publish(ctx, server, tx, file.manifest, draft) }, watched...)
	if errors.Is(err, redis.TxFailedErr) {
		return refusal(fmt.Sprintf("%q changed while it was being restored", file.Key))
	}
	return err
}

func (r *restorer) expires(m manifest) bool { return m.ExpiresAt != 0 && !r.persist }

// admit refuses a key that exists or has expired, unless the options allow it.
func (r *restorer) admit(ctx context.Context, server redis.Cmdable, m manifest) error {
	if expiry := time.UnixMilli(m.ExpiresAt); r.expires(m) && !expiry.After(time.Now()) {
		return refusal(fmt.Sprintf("%q expired at %s; --persist restores it without an expiry", m.Key, expiry.UTC().Format(time.RFC3339)))
	}
	exists, err := server.Exists(ctx, string(m.Key)).Result()
	if exists > 0 && !r.replace && !r.merge {
		return refusal(fmt.Sprintf("%q exists; --merge adds to it, and --replace overwrites it", m.Key))
	}
	return err
}

// upload sends the blocks that are not all zeros, and the last one, which sets the length.
func upload(ctx context.Context, server *cli.Server, file *reader, draft string) error {
	progress := cli.StartProgress(fmt.Sprintf("Restoring %q", file.Key), file.Length)
	defer progress.Close()
	if err := server.Set(ctx, draft, "", draftLife).Err(); err != nil {
		return err
	}
	return file.blocks(func(offset int64, block []byte) error {
		progress.Add(len(block))
		if offset+blockSize < file.Length && bytes.HasPrefix(zeros[:], block) {
			return nil
		}
		_, err := server.TxPipelined(ctx, func(pipe redis.Pipeliner) error {
			pipe.Do(ctx, "SETRANGE", draft, offset, block)
			pipe.Expire(ctx, draft, draftLife)
			return nil
		})
		return err
	})
}

// publish gives the draft its expiry and its name.
func (r *restorer) publish(ctx context.Context, server *cli.Server, tx *redis.Tx, m manifest, draft string) error {
	if err := r.admit(ctx, tx, m); err != nil {
		return err
	}
	length, count := tx.StrLen(ctx, draft), tx.BitCount(ctx, draft, nil)
	if err := errors.Join(length.Err(), count.Err()); err != nil {
		return err
	}
	if length.Val() != m.Length || count.Val() != m.IDs {
		return fmt.Errorf("the server evicted or deleted %q while it was being restored", m.Key)
	}
	if r.merge {
		return r.mergeDraft(ctx, server, tx, m, draft)
	}
	_, err := tx.TxPipelined(ctx, func(pipe redis.Pipeliner) error {
		if r.expires(m) {
			pipe.Do(ctx, "PEXPIREAT", draft, m.ExpiresAt)
		} else {
			pipe.Persist(ctx, draft)
		}
		return pipe.Rename(ctx, draft, string(m.Key)).Err()
	})
	return err
}

// mergeDraft adds the draft's bits to the key, whether or not that exists.
func (r *restorer) mergeDraft(ctx context.Context, server *cli.Server, tx *redis.Tx, m manifest, draft string) error {
	key := string(m.Key)
	kinds, err := server.Kinds(ctx, []string{key, draft})
	switch {
	case err != nil:
		return err
	case kinds[0] == cli.Empty:
	case kinds[0] != cli.Bitmap, kinds[1] == cli.HyperLogLog:
		return refusal(fmt.Sprintf("%q holds %s and the file %s, but only bitmaps can be merged", key, kinds[0], kinds[1]))
	default:
		expiry, err := server.Do(ctx, "PEXPIRETIME", key).Int64()
		if err != nil {
			return err
		}
		m.ExpiresAt = laterExpiry(m.ExpiresAt, max(expiry, 0))
	}
	_, err = tx.TxPipelined(ctx, func(pipe redis.Pipeliner) error {
		pipe.BitOpOr(ctx, key, key, draft)
		if r.expires(m) {
			pipe.Do(ctx, "PEXPIREAT", key, m.ExpiresAt)
		}
		return nil
	})
	return err
}
