package replication

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// valkeyVersion makes Valkey 9 send hash fields that expire, which it otherwise refuses to.
const valkeyVersion = "9.0.0"

// maxOffset leaves an offset room to grow.
const maxOffset = 1 << 62

// introduce returns the answer to PSYNC.
func (c *connection) introduce() (string, error) {
	s := c.Settings.Get()
	if login := s.PeerLogin(); login != nil {
		if _, err := c.ask(login...); err != nil {
			return "", WithoutQuotes(err)
		}
	}
	if greeting := c.greeting.Load(); greeting != nil && *greeting != nil {
		answer, err := c.ask(*greeting...)
		if err != nil {
			return "", err
		}
		c.origin = answer[1:]
	}
	options := [][]string{
		{"listening-port", strconv.Itoa(cmp.Or(s.AnnouncePort, either(s.TLSToPeers(), s.TLSPort, 0), s.Port))},
		{"capa", "eof", "capa", "psync2", "capa", "bitloom"},
	}
	if s.AnnounceIP != "" {
		options = append(options, []string{"ip-address", s.AnnounceIP})
	}
	for _, option := range append(options, []string{"version", valkeyVersion}) {
		answer, err := c.ask(append([]string{"REPLCONF"}, option...)...)
		if c.broken != nil { // a primary need not know them all
			return "", err
		}
		c.toBitloom = c.toBitloom || answer == "+"+okFromBitloom
	}
	return c.askToSync()
}

func (c *connection) askToSync() (string, error) {
	request, f := []string{"PSYNC", "?", "-1"}, c.failover.Load()
	if status := c.Status(); status.HasBacklog {
		request = []string{"PSYNC", status.ID, strconv.FormatInt(status.Offset+1, 10)}
	}
	if f == nil || f.succeeded() {
		return c.ask(request...)
	} else if cause := context.Cause(f.decided); cause != nil {
		return "", cause
	}
	f.requested = true
	answer, err := c.ask(append(request, "FAILOVER")...)
	if c.broken == nil {
		f.decide(cmp.Or(err, errHandedOver))
	}
	return answer, err
}

func (c *connection) synchronise(ctx context.Context, answer string) error {
	var id string
	var offset int64
	if _, err := fmt.Sscanf(answer, "+FULLRESYNC %s %d", &id, &offset); err == nil && len(id) == idLen && offset >= 0 && offset < maxOffset {
		return c.receiveCopy(ctx, id, offset)
	}
	id, resumes := strings.CutPrefix(answer, "+CONTINUE")
	c.mu.Lock()
	defer c.mu.Unlock()
	switch id = strings.TrimSpace(id); {
	case !resumes || !c.history.kept || id != "" && len(id) != idLen:
		return fmt.Errorf("the primary answered PSYNC with: %.300s", answer)
	case id != "" && id != c.history.id:
		c.fork(id)
	}
	if c.origin != "" {
		c.Files.UnmarkDeposed()
	}
	c.Foreign = false
	c.noteOrigin()
	return nil
}

// noteOrigin follows a synchronisation. It needs mu.
func (c *connection) noteOrigin() {
	if c.Origin != c.origin {
		c.Origin, c.OriginSince = c.origin, time.Now()
	}
}

func (c *connection) ask(words ...string) (string, error) {
	c.send(words...)
	answer, err := c.line()
	if err == nil && answer[0] != '+' {
		err = fmt.Errorf("the primary answered %s with: %.300s", words[0], strings.TrimPrefix(answer, "-"))
	}
	return answer, err
}

// WithoutQuotes cuts an error where a server would start to repeat the arguments that it was sent.
func WithoutQuotes(err error) error {
	if at := strings.IndexAny(err.Error(), "'`\""); at >= 0 {
		return errors.New(strings.TrimSpace(err.Error()[:at]))
	}
	return err
}
