package scripts

import (
	"container/list"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"strings"
	"sync/atomic"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// maxUnpinned is how many scripts are kept that only EVAL has seen.
const maxUnpinned = 500

// A digest is a script's name: its SHA-1 in lower-case hexadecimal.
type digest [2 * sha1.Size]byte

func digestOf(source []byte) (d digest) {
	sum := sha1.Sum(source)
	hex.Encode(d[:], sum[:])
	return d
}

type script struct {
	routine
	size  int
	name  digest
	place *list.Element // nil once it is pinned
}

type cache struct {
	byName   map[digest]*script
	unpinned list.List // the least recently used first
	memory   memory.Buffer

	count, size, evicted atomic.Int64 // for INFO, which holds no shard
}

// Stats are what INFO shows of the cache.
type Stats struct{ Cached, Bytes, Evicted int }

// Stats may be called by any goroutine.
func (e *Engine) Stats() Stats {
	return Stats{int(e.cache.count.Load()), int(e.cache.size.Load()), int(e.cache.evicted.Load())}
}

// ResetStats forgets the evictions.
func (e *Engine) ResetStats() { e.cache.evicted.Store(0) }

func (c *cache) publish() {
	c.count.Store(int64(len(c.byName)))
	c.size.Store(int64(c.memory.Size()))
}

// compiled returns a script from the cache, where it puts it if need be.
func (e *Engine) compiled(source []byte) (*script, error) {
	name := digestOf(source)
	if s := e.cache.byName[name]; s != nil {
		return s, nil
	}
	header, body, err := cutShebang(source)
	if err != nil {
		return nil, err
	}
	program, err := e.machine.Compile("user_script", view(body), e.spareFresh)
	if err != nil {
		if !errors.Is(err, errMemory) {
			err = command.Errorf("ERR Error compiling script (new function): %s", err)
		}
		return nil, err
	}
	s := &script{routine: routine{header, string(name[:]), program.Function}, size: program.Size, name: name}
	return s, e.cache.add(s)
}

func (c *cache) find(name []byte) *script {
	if len(name) != len(digest{}) {
		return nil
	}
	if s := c.byName[digest(name)]; s != nil {
		return s
	}
	if lower := strings.ToLower(string(name)); len(lower) == len(name) {
		return c.byName[digest([]byte(lower))]
	}
	return nil
}

func (c *cache) add(s *script) error {
	if err := c.memory.Resize(c.memory.Size() + s.size); err != nil {
		return err
	}
	c.byName[s.name], s.place = s, c.unpinned.PushBack(s)
	c.publish()
	return nil
}

// use makes s the latest to be evicted, and evicts what is one too many.
func (c *cache) use(s *script) {
	if s.place != nil {
		c.unpinned.MoveToBack(s.place)
	}
	if c.unpinned.Len() > maxUnpinned {
		oldest := c.unpinned.Remove(c.unpinned.Front()).(*script)
		delete(c.byName, oldest.name)
		c.memory.Release(oldest.size)
		c.evicted.Add(1)
		c.publish()
	}
}

func (c *cache) pin(s *script) {
	if s.place != nil {
		c.unpinned.Remove(s.place)
		s.place = nil
	}
}

func (c *cache) flush() {
	c.byName = map[digest]*script{}
	c.unpinned.Init()
	c.memory.Release(c.memory.Size())
	c.publish()
}
