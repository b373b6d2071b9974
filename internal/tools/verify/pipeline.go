package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/redis/go-redis/v9"
)

// maxFlight is how many bytes of large replies one round trip may bring.
const maxFlight = 16 << 20

// A request is a command that waits for the next round trip.
type request struct {
	args []any
	size int64 // of the reply, if that may be large
	then func(reply any)
}

// ask queues a command. Its reply goes to then, which may ask for more. If the key has
// meanwhile gone or changed its type, then may never be called.
func (s *server) ask(then func(reply any), args ...any) { s.askLarge(0, then, args...) }

func (s *server) askLarge(size int64, then func(reply any), args ...any) {
	s.queue = append(s.queue, request{args, size, then})
}

// flush sends commands until none is queued.
func (s *server) flush(ctx context.Context) error {
	for len(s.queue) > 0 {
		pipe := s.conn.Pipeline()
		for size := int64(0); pipe.Len() < len(s.queue) && size < maxFlight; {
			r := s.queue[pipe.Len()]
			size += r.size
			pipe.Do(ctx, r.args...)
		}
		replies, err := pipe.Exec(ctx)
		if _, fromServer := errors.AsType[redis.Error](err); err != nil && !fromServer {
			return err
		}
		for i, cmd := range replies {
			switch reply, err := cmd.(*redis.Cmd).Result(); {
			case err == nil || errors.Is(err, redis.Nil):
				s.queue[i].then(reply)
			case !isAboutMissingValue(err):
				return fmt.Errorf("%s: %w", s.queue[i].args[0], err)
			}
		}
		s.queue = s.queue[len(replies):]
	}
	s.queue = nil
	return nil
}

// isAboutMissingValue reports whether an error only says that a key, or a stream's group, is not what was expected.
func isAboutMissingValue(err error) bool {
	return slices.ContainsFunc([]string{"WRONGTYPE", "not found", "no such key", "NOGROUP"},
		func(prefix string) bool { return redis.HasErrorPrefix(err, prefix) })
}

// The rest take a reply apart. A null is the zero value of any type.

func text(reply any) string {
	s, _ := reply.(string)
	return s
}

func number(reply any) int64 {
	n, _ := reply.(int64)
	return n
}

func items(reply any) []any {
	list, _ := reply.([]any)
	return list
}

func at(reply any, i int) any {
	if list := items(reply); i < len(list) {
		return list[i]
	}
	return nil
}
