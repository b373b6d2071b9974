// Shards spreads a billion user ids over several servers, by range, and sums exact daily active
// users and retention from them. Its arguments are the servers' addresses.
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
	addresses := os.Args[1:]
	if len(addresses) == 0 { // to try it out, one server plays all three
		one := cmp.Or(os.Getenv("REDIS_ADDR"), "localhost:6379")
		addresses = []string{one, one, one}
	}
	if err := run(context.Background(), connect(addresses)); err != nil {
		log.Fatal(err)
	}
}

func connect(addresses []string) (servers fleet) {
	for _, address := range addresses {
		servers = append(servers, redis.NewClient(&redis.Options{Addr: address}))
	}
	return servers
}

func run(ctx context.Context, servers fleet) error {
	for day := range days {
		if err := servers.record(ctx, day, logins(day)); err != nil {
			return err
		}
	}
	active, retained, err := servers.count(ctx, days)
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
