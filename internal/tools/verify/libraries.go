package verify

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
)

// sources holds each library's code by its name, for A and for B.
type sources [2]map[string]string

// libraries asks INFO first, so that where there are none a user needs no right to list them.
func (p pair) libraries(ctx context.Context) (found sources, err error) {
	err = p.each(ctx, func(side int, s *server) error {
		found[side] = map[string]string{}
		info, err := s.info(ctx, "memory")
		if err != nil || cmp.Or(info["number_of_libraries"], "0") == "0" {
			return err
		}
		libraries, err := s.conn.FunctionList(ctx, redis.FunctionListQuery{WithCode: true}).Result()
		for _, l := range libraries {
			found[side][l.Name] = l.Code
		}
		return err
	})
	return found, err
}

// libraries compares the functions' code. Where it is unequal, it looks again once a write has had time to arrive.
func (c *comparison) libraries(ctx context.Context) error {
	first, err := c.servers.libraries(ctx)
	if redis.IsPermissionError(err) || redis.HasErrorPrefix(err, "unknown command") {
		c.tally.reportLibrary(unchecked, "libraries", err.Error())
		return nil
	} else if err != nil || maps.Equal(first[0], first[1]) {
		return err
	}
	_, written, err := c.servers.offsets(ctx)
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
	case <-time.After(c.wait):
	}
	applied, _, err := c.servers.offsets(ctx)
	if err != nil {
		return err
	}
	second, err := c.servers.libraries(ctx)
	if err != nil {
		return err
	}
	all := maps.Clone(second[0])
	maps.Copy(all, second[1])
	for _, name := range slices.Sorted(maps.Keys(all)) {
		switch a, b, what := second[0][name], second[1][name], fmt.Sprintf("library %q", name); {
		case a == b:
		case a != first[0][name] || b != first[1][name]:
			c.tally.reportLibrary(unsettled, what, "it keeps changing")
		case applied < written:
			c.tally.reportLibrary(unsettled, what, "the replica has not caught up")
		case b == "":
			c.tally.reportLibrary(different, what, "only on A")
		case a == "":
			c.tally.reportLibrary(different, what, "only on B")
		default:
			c.tally.reportLibrary(different, what, "its code differs")
		}
	}
	return nil
}

func (t *tally) reportLibrary(v verdict, what, reason string) {
	t.libraries = max(t.libraries, v)
	fmt.Printf("%s %s: %s\n", v, what, reason)
}
