package main

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/redis/go-redis/v9"
)

// A fleet gives each server one range of ids. A user's days all lie on one server, so
// any count of users is the sum of the servers' counts, and no bitmap ever travels.
type fleet []*redis.Client

// locate returns a user's server, and the user's bit there.
func (f fleet) locate(id int64) (shard int, offset int64) {
	width := (users + int64(len(f)) - 1) / int64(len(f))
	return int(id / width), id % width
}

// key has the shard in it, so that two ranges can share a server.
func key(shard int, name any) string { return fmt.Sprintf("example:shard%d:active:%v", shard, name) }

// each sends every server its pipeline, all at once. A sum without one of them would be wrong, so any error counts.
func (f fleet) each(ctx context.Context, queue func(shard int, pipe redis.Pipeliner)) error {
	var sending sync.WaitGroup
	errs := make([]error, len(f))
	for shard, server := range f {
		pipe := server.TxPipeline()
		queue(shard, pipe)
		sending.Go(func() { _, errs[shard] = pipe.Exec(ctx) })
	}
	sending.Wait()
	return errors.Join(errs...)
}

// record notes that users were active on a day.
func (f fleet) record(ctx context.Context, day int, ids []int64) error {
	offsets := make([][]int64, len(f))
	for _, id := range ids {
		if id < 0 || id >= users {
			return fmt.Errorf("no shard has the id %d", id)
		}
		shard, offset := f.locate(id)
		offsets[shard] = append(offsets[shard], offset)
	}
	return f.each(ctx, func(shard int, pipe redis.Pipeliner) {
		for _, offset := range offsets[shard] {
			pipe.SetBit(ctx, key(shard, day), offset, 1)
		}
	})
}

// count returns how many users were active on each day, and how many of those were on day 0 too.
// It keeps to Redis's commands; on Bitloom, BM.RETENTION does without the scratch key.
func (f fleet) count(ctx context.Context, days int) (active, retained []int64, err error) {
	active, retained = make([]int64, days), make([]int64, days)
	sums := map[*redis.IntCmd]*int64{}
	err = f.each(ctx, func(shard int, pipe redis.Pipeliner) {
		scratch := key(shard, "scratch")
		for day := range days {
			sums[pipe.BitCount(ctx, key(shard, day), nil)] = &active[day]
			pipe.BitOpAnd(ctx, scratch, key(shard, 0), key(shard, day))
			sums[pipe.BitCount(ctx, scratch, nil)] = &retained[day]
		}
		pipe.Del(ctx, scratch)
	})
	for reply, sum := range sums {
		*sum += reply.Val()
	}
	return active, retained, err
}
