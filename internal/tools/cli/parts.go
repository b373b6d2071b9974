package cli

import (
	"context"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/bitloom/bitloom/internal/commands/across"
)

// Placeholder stands for a part's hash tag in the name of a key.
const Placeholder = across.Placeholder

// Parts is how many parts the ids are divided into, or zero if they are not. It is a flag.Value.
// How it divides them is documented, and stored data depends on that.
type Parts int

func (p Parts) String() string {
	if p == 0 {
		return ""
	}
	return strconv.Itoa(int(p))
}

// Set implements flag.Value.
func (p *Parts) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > across.MaxParts {
		return fmt.Errorf("it must be from 1 to %d", across.MaxParts)
	}
	*p = Parts(n)
	return nil
}

// Len counts undivided ids as one part.
func (p Parts) Len() int { return max(int(p), 1) }

// Check refuses a name that has a Placeholder where there are no parts, or none where there are. It passes over empty ones.
func (p Parts) Check(names ...string) error {
	for _, name := range names {
		switch count := strings.Count(name, Placeholder); {
		case p == 0 && count > 0:
			return fmt.Errorf("%q has %s, so --parts is required", name, Placeholder)
		case p > 0 && count != 1 && name != "":
			return fmt.Errorf("with --parts, %q needs one %s in the place of the part", name, Placeholder)
		}
	}
	return nil
}

// Key returns the key of one part.
func (p Parts) Key(name string, part int) string {
	if p == 0 {
		return name
	}
	return strings.ReplaceAll(name, Placeholder, "{"+strconv.Itoa(part)+"}")
}

// OfID returns the part of an id of any spelling.
func (p Parts) OfID(id string) int {
	if p <= 1 {
		return 0
	}
	return int(crc32.ChecksumIEEE([]byte(id)) % uint32(p))
}

// Place returns where an id that needs no dictionary is. The parts take turns, so each is as dense as the whole.
func (p Parts) Place(id uint64) (part int, offset uint64) {
	return int(id % uint64(p.Len())), id / uint64(p.Len())
}

// ID undoes Place.
func (p Parts) ID(part, offset int) int { return offset*p.Len() + part }

// Across returns the words that run a counting command on all the parts.
func (p Parts) Across(words ...any) []any {
	if p == 0 {
		return words
	}
	return append([]any{"BM.ACROSS", 0, int(p) - 1}, words...)
}

// checkNoMoreParts looks for the part after the last, because too low a --parts would give smaller counts.
func (s *Server) checkNoMoreParts(ctx context.Context, names []string) error {
	replies, err := s.Pipelined(ctx, func(pipe redis.Pipeliner) error {
		for _, name := range names {
			pipe.Exists(ctx, s.Parts.Key(name, int(s.Parts)))
		}
		return nil
	})
	for i, reply := range replies {
		if reply.(*redis.IntCmd).Val() > 0 {
			return fmt.Errorf("%q exists, so there are more than %d parts", s.Parts.Key(names[i], int(s.Parts)), s.Parts)
		}
	}
	return err
}
