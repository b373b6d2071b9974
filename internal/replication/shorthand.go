package replication

import "time"

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func seconds(d time.Duration) int { return int(d / time.Second) }

func duration(seconds int) time.Duration { return time.Duration(seconds) * time.Second }
