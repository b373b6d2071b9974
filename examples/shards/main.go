// Shards divides a billion user ids into parts, and counts exact daily active users and retention across
// them. Its arguments are the addresses of a cluster's nodes. With none, one server has all the parts.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"os"

	"github.com/redis/go-redis/v9"
)

const (
	users = 1_000_000_000
	days  = 7
)

func main() {
	if err := run(context.Background(), connect(os.Args[1:])); err != nil {
		log.Fatal(err)
	}
}

func connect(nodes []string) redis.UniversalClient {
	if len(nodes) == 0 {
		return redis.NewClient(&redis.Options{Addr: cmp.Or(os.Getenv("REDIS_ADDR"), "localhost:6379")})
	}
	return redis.NewClusterClient(&redis.ClusterOptions{Addrs: nodes})
}

func run(ctx context.Context, client redis.UniversalClient) error {
	for day := range days {
		if err := record(ctx, client, day, logins(day)); err != nil {
			return err
		}
	}
	active, retained, err := count(ctx, client, days)
	if err != nil {
		return err
	}
	for day := range days {
		fmt.Printf("day %d: %d active, %d of them from day 0 (%d%%)\n", day, active[day], retained[day], 100*retained[day]/active[0])
	}
	return nil
}

// logins makes up a day: of every 10,000th user, all come on day 0, half on day 1, a third on
// day 2 and so on. Each day also has 5,000 who come only then.
func logins(day int) (ids []int64) {
	for id := int64(0); id < users; id += 10_000 * int64(day+1) {
		ids = append(ids, id)
	}
	for id := int64(day + 1); id < users; id += 200_000 {
		ids = append(ids, id)
	}
	return ids
}
