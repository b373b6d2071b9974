// Package clients runs the counting jobs through client libraries with their default options.
//
//nolint:thelper // the functions given to withGoRedis are subtests
package clients

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// withGoRedis runs a job with go-redis's defaults, which ask for RESP3, and again with RESP2.
func withGoRedis(t *testing.T, job func(*testing.T, *redis.Client)) {
	t.Helper()
	for name, protocol := range map[string]int{"defaults": 0, "RESP2": 2} {
		t.Run(name, func(t *testing.T) {
			client := redis.NewClient(&redis.Options{Addr: harness.Bitloom(t).Addr, Protocol: protocol})
			defer client.Close()
			job(t, client)
		})
	}
}

// must takes a command's result, and fails the test if it has none.
func must[T any](t *testing.T, command interface{ Result() (T, error) }) T {
	t.Helper()
	result, err := command.Result()
	require.NoError(t, err)
	return result
}

func names(prefix string, from, to int) []any {
	var all []any
	for i := from; i < to; i++ {
		all = append(all, prefix+strconv.Itoa(i))
	}
	return all
}

func countTrue(answers []bool) int {
	return len(slices.DeleteFunc(answers, func(yes bool) bool { return !yes }))
}

// go-redis falls back to RESP2 without a word if HELLO fails.
func TestGoRedisGetsTheProtocolThatItAsksFor(t *testing.T) {
	withGoRedis(t, func(t *testing.T, client *redis.Client) {
		hello := redis.NewMapStringInterfaceCmd(t.Context(), "HELLO")
		require.NoError(t, client.Process(t.Context(), hello))
		assert.EqualValues(t, client.Options().Protocol, hello.Val()["proto"])
		assert.Equal(t, "redis", hello.Val()["server"])
		assert.Equal(t, must(t, client.ClientID(t.Context())), hello.Val()["id"])
		assert.Contains(t, must(t, client.Info(t.Context())), "\r\nloading:0\r\n")
	})
}

func TestGoRedisCountsActiveUsersAndRetention(t *testing.T) {
	withGoRedis(t, func(t *testing.T, client *redis.Client) {
		ctx, random := t.Context(), seeded.Rand(t)
		users := make([]int64, 5000)
		for i := range users {
			users[i] = random.Int64N(100_000_000)
		}

		var days []string
		daysActive := map[int64]uint32{}
		for day := range 30 {
			days = append(days, fmt.Sprintf("login:2027-06-%02d", day+1))
			logins := client.Pipeline()
			for range 1000 {
				user := users[random.IntN(len(users))]
				logins.SetBit(ctx, days[day], user, 1)
				daysActive[user] |= 1 << day
			}
			_, err := logins.Exec(ctx)
			require.NoError(t, err)
		}
		assertCount := func(key string, counts func(days uint32) bool) {
			var want int64
			for _, days := range daysActive {
				if counts(days) {
					want++
				}
			}
			assert.Equal(t, want, must(t, client.BitCount(ctx, key, nil)), key)
		}

		for day, key := range days {
			assertCount(key, func(days uint32) bool { return days>>day&1 == 1 })
		}
		must(t, client.BitOpOr(ctx, "month", days...))
		assertCount("month", func(uint32) bool { return true })
		must(t, client.BitOpAnd(ctx, "retained", days[0], days[7]))
		assertCount("retained", func(days uint32) bool { return days&1 == 1 && days>>7&1 == 1 })
		must(t, client.BitOpDiff(ctx, "churned", days[0], days[1], days[2]))
		assertCount("churned", func(days uint32) bool { return days&0b111 == 1 })
		for _, user := range users[:50] {
			assert.EqualValues(t, daysActive[user]&1, must(t, client.GetBit(ctx, days[0], user)))
		}
	})
}

func TestGoRedisCountsUniqueVisitors(t *testing.T) {
	withGoRedis(t, func(t *testing.T, client *redis.Client) {
		const tolerance = 3 * 0.0081
		ctx := t.Context()
		must(t, client.PFAdd(ctx, "home", names("visitor:", 0, 20_000)...))
		must(t, client.PFAdd(ctx, "shop", names("visitor:", 15_000, 30_000)...))
		assert.Zero(t, must(t, client.PFAdd(ctx, "home", "visitor:7")))
		assert.InEpsilon(t, 20_000, must(t, client.PFCount(ctx, "home")), tolerance)

		must(t, client.PFMerge(ctx, "site", "home", "shop"))
		site := must(t, client.PFCount(ctx, "site"))
		assert.InEpsilon(t, 30_000, site, tolerance)
		assert.Equal(t, site, must(t, client.PFCount(ctx, "home", "shop")))
	})
}

func TestGoRedisGuardsACacheWithABloomFilter(t *testing.T) {
	withGoRedis(t, func(t *testing.T, client *redis.Client) {
		const rows = 10_000
		ctx := t.Context()
		must(t, client.BFReserve(ctx, "rows", 0.01, rows))
		added := countTrue(must(t, client.BFMAdd(ctx, "rows", names("row:", 0, rows)...)))
		assert.False(t, must(t, client.BFAdd(ctx, "rows", "row:7")))
		assert.True(t, must(t, client.BFExists(ctx, "rows", "row:7")))
		assert.Equal(t, rows, countTrue(must(t, client.BFMExists(ctx, "rows", names("row:", 0, rows)...))))
		assert.Less(t, countTrue(must(t, client.BFMExists(ctx, "rows", names("absent:", 0, rows)...))), rows/100)

		info := must(t, client.BFInfo(ctx, "rows"))
		assert.Positive(t, info.Size)
		want := redis.BFInfo{Capacity: rows, Size: info.Size, Filters: 1, ItemsInserted: int64(added), ExpansionRate: 2}
		assert.Equal(t, want, info)
	})
}

func TestGoRedisDeletesFromACuckooFilter(t *testing.T) {
	withGoRedis(t, func(t *testing.T, client *redis.Client) {
		ctx, coupons := t.Context(), names("coupon:", 0, 1000)
		spent, unspent := coupons[:200], coupons[200:]
		must(t, client.CFReserve(ctx, "coupons", 10_000))
		assert.Equal(t, len(coupons), countTrue(must(t, client.CFInsert(ctx, "coupons", nil, coupons...))))
		assert.False(t, must(t, client.CFAddNX(ctx, "coupons", coupons[0])))
		for _, coupon := range spent {
			require.True(t, must(t, client.CFDel(ctx, "coupons", coupon)))
		}
		assert.Equal(t, len(unspent), countTrue(must(t, client.CFMExists(ctx, "coupons", unspent...))))
		assert.Less(t, countTrue(must(t, client.CFMExists(ctx, "coupons", spent...))), 5)

		info := must(t, client.CFInfo(ctx, "coupons"))
		assert.EqualValues(t, len(unspent), info.NumItemsInserted)
		assert.EqualValues(t, len(spent), info.NumItemsDeleted)
	})
}

func TestGoRedisSignsInWithinAWatchedTransaction(t *testing.T) {
	withGoRedis(t, func(t *testing.T, client *redis.Client) {
		const calendar = "sign:10000001:202706"
		ctx := t.Context()
		signIn := func(meanwhile func()) error {
			return client.Watch(ctx, func(tx *redis.Tx) error {
				meanwhile()
				_, err := tx.TxPipelined(ctx, func(p redis.Pipeliner) error {
					p.SetBit(ctx, calendar, 2, 1)
					p.Expire(ctx, calendar, 24*time.Hour)
					return nil
				})
				return err
			}, calendar)
		}
		firstDays := func() []int64 { return must(t, client.BitField(ctx, calendar, "GET", "u3", 0)) }

		require.ErrorIs(t, signIn(func() { must(t, client.SetBit(ctx, calendar, 0, 1)) }), redis.TxFailedErr)
		assert.Equal(t, []int64{0b100}, firstDays())
		require.NoError(t, signIn(func() {}))
		assert.Equal(t, []int64{0b101}, firstDays())
		assert.Positive(t, must(t, client.TTL(ctx, calendar)))
	})
}

func TestGoRedisSeesKeysExpireThatNobodyReads(t *testing.T) {
	withGoRedis(t, func(t *testing.T, client *redis.Client) {
		ctx := t.Context()
		must(t, client.Set(ctx, "kept", "row", time.Hour))
		for i := range 100 {
			must(t, client.Set(ctx, "cached:"+strconv.Itoa(i), "row", time.Millisecond))
		}
		require.Eventually(t, func() bool { return client.DBSize(ctx).Val() == 1 }, harness.Patience, 10*time.Millisecond)
		assert.Equal(t, []string{"kept"}, must(t, client.Keys(ctx, "*")))
	})
}
