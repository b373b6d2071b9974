package main

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"
)

// A user's days all lie in one part, so any count of users is the sum of the parts' counts, and no
// bitmap ever travels. Many parts spread evenly over a few nodes, and over more of them later.
const parts = 64

// key has the part as its hash tag. BM.ACROSS takes "*" for all of them.
func key(part any, day int) string { return fmt.Sprintf("example:active:{%v}:%d", part, day) }

// record notes that users were active on a day. It places them as bitloom import --parts does.
func record(ctx context.Context, client redis.UniversalClient, day int, ids []int64) error {
	pipe := client.Pipeline()
	for _, id := range ids {
		pipe.SetBit(ctx, key(id%parts, day), id/parts, 1)
	}
	_, err := pipe.Exec(ctx)
	return err
}

// count returns how many users were active on each day, and how many of those were on day 0 too.
func count(ctx context.Context, client redis.UniversalClient, days int) (active, retained []int64, err error) {
	across := func(words ...any) ([]int64, error) {
		words = append([]any{"BM.ACROSS", 0, parts - 1}, words...)
		for day := range days {
			words = append(words, key("*", day))
		}
		return client.Do(ctx, words...).Int64Slice()
	}
	if active, err = across("BM.SERIES", days); err != nil {
		return nil, nil, err
	}
	retained, err = across("BM.RETENTION")
	return active, retained, err
}
