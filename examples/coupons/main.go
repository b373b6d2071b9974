// Coupons keeps the unspent coupon codes in a cuckoo filter, which unlike a Bloom filter can forget,
// so that most mistyped and spent codes are turned away without a database query.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"os"

	"github.com/redis/go-redis/v9"
)

const filter = "example:coupons"

func main() {
	server := redis.NewClient(&redis.Options{Addr: cmp.Or(os.Getenv("REDIS_ADDR"), "localhost:6379")})
	if err := run(context.Background(), server); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, server *redis.Client) error {
	issued, forged := codes("SUMMER", 10_000), codes("WINTER", 10_000)
	spent, unspent := issued[:4000], issued[4000:]

	_, err := server.Pipelined(ctx, func(p redis.Pipeliner) error {
		p.Del(ctx, filter)
		p.CFReserve(ctx, filter, 2*int64(len(issued)))
		p.CFInsert(ctx, filter, nil, issued...)
		// Delete only what the database confirms was issued, and only once: deleting a false
		// positive would remove another code's fingerprint.
		for _, code := range spent {
			p.CFDel(ctx, filter, code)
		}
		return nil
	})
	if err != nil {
		return err
	}

	for _, group := range []struct {
		name  string
		codes []any
	}{{"unspent", unspent}, {"spent", spent}, {"forged", forged}} {
		answers, err := server.CFMExists(ctx, filter, group.codes...).Result()
		if err != nil {
			return err
		}
		passed := 0
		for _, maybe := range answers {
			if maybe {
				passed++
			}
		}
		fmt.Printf("%d of %d %s codes pass the filter\n", passed, len(answers), group.name)
	}
	return nil
}

func codes(campaign string, n int) []any {
	all := make([]any, n)
	for i := range all {
		all[i] = fmt.Sprintf("%s-%05d", campaign, i)
	}
	return all
}
