// Actives counts daily, weekly and monthly active users and their retention, exactly, from a bitmap
// for each day with a bit for each user id.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"os"

	"github.com/redis/go-redis/v9"
)

const users = 50_000

func main() {
	server := redis.NewClient(&redis.Options{Addr: cmp.Or(os.Getenv("REDIS_ADDR"), "localhost:6379")})
	if err := run(context.Background(), server); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, server *redis.Client) error {
	var june []string
	for day := 1; day <= 30; day++ {
		june = append(june, fmt.Sprintf("example:active:2026-06-%02d", day))
	}
	if err := recordLogins(ctx, server, june); err != nil {
		return err
	}

	// In a transaction, nobody else can see or change the scratch key.
	const scratch = "example:active:scratch"
	report := server.TxPipeline()
	onAny := func(days ...string) *redis.IntCmd {
		report.BitOpOr(ctx, scratch, days...)
		return report.BitCount(ctx, scratch, nil)
	}
	onAll := func(days ...string) *redis.IntCmd {
		report.BitOpAnd(ctx, scratch, days...)
		return report.BitCount(ctx, scratch, nil)
	}
	daily, weekly, monthly := report.BitCount(ctx, june[29], nil), onAny(june[23:]...), onAny(june...)
	cohort, nextDay, nextWeek := report.BitCount(ctx, june[0], nil), onAll(june[0], june[1]), onAll(june[0], june[7])
	report.Del(ctx, scratch)
	if _, err := report.Exec(ctx); err != nil {
		return err
	}

	fmt.Println("DAU on 30 June:", daily.Val())
	fmt.Println("active from 24 to 30 June:", weekly.Val())
	fmt.Println("MAU in June:", monthly.Val())
	fmt.Println("active on 1 June:", cohort.Val())
	fmt.Printf("  back on 2 June: %d (%d%%)\n", nextDay.Val(), 100*nextDay.Val()/cohort.Val())
	fmt.Printf("  back on 8 June: %d (%d%%)\n", nextWeek.Val(), 100*nextWeek.Val()/cohort.Val())
	return nil
}

// recordLogins makes up a month in which some users come every other day and some hardly ever.
func recordLogins(ctx context.Context, server *redis.Client, days []string) error {
	random := rand.New(rand.NewPCG(1, 2))
	for _, day := range days {
		logins := server.Pipeline()
		for user := range int64(users) {
			if daysBetweenVisits := 2 + user%40; random.Int64N(daysBetweenVisits) == 0 {
				logins.SetBit(ctx, day, user, 1)
			}
		}
		if _, err := logins.Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}
