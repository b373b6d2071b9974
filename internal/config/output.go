package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// outputLimits is client-output-buffer-limit. Classes that it does not name keep their limits.
type outputLimits struct{ s *Settings }

func (f outputLimits) takes() string {
	return "for each of normal, replica and pubsub: class, hard bytes, soft bytes, seconds"
}

func (f outputLimits) get() string {
	show := func(l OutputLimit) string { return fmt.Sprint(l.Hard, l.Soft, l.SoftSeconds) }
	return fmt.Sprintf("normal %s slave %s pubsub %s", show(f.s.NormalOutput), show(f.s.ReplicaOutput), show(f.s.PubSubOutput))
}

//nolint:revive,staticcheck // the sentences are replies, as Redis spells them
func (f outputLimits) set(value string) error {
	parts := strings.Fields(value)
	if len(parts) == 0 || len(parts)%4 != 0 {
		return errors.New("Wrong number of arguments in buffer limit configuration.")
	}
	classes := map[string]*OutputLimit{
		"normal": &f.s.NormalOutput, "replica": &f.s.ReplicaOutput, "slave": &f.s.ReplicaOutput, "pubsub": &f.s.PubSubOutput,
	}
	for part := range slices.Chunk(parts, 4) {
		limit := classes[strings.ToLower(part[0])]
		if limit == nil {
			return errors.New("Invalid client class specified in buffer limit configuration.")
		}
		if errors.Join(
			size{&limit.Hard, 0, maxInt}.set(part[1]),
			size{&limit.Soft, 0, maxInt}.set(part[2]),
			integer{&limit.SoftSeconds, 0, maxInt32}.set(part[3]),
		) != nil {
			return errors.New("Error in hard, soft or soft_seconds setting in buffer limit configuration.")
		}
	}
	return nil
}

// SoftExceeded reports whether a client with so many unread bytes has been over the soft limit
// for too long. It keeps in since when that began.
func (l OutputLimit) SoftExceeded(unread int64, since *time.Time, now time.Time) bool {
	if l.Soft == 0 || unread < int64(l.Soft) {
		*since = time.Time{}
		return false
	}
	if since.IsZero() {
		*since = now
	}
	return now.Sub(*since) > time.Duration(l.SoftSeconds)*time.Second
}
