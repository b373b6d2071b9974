package replication

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/bitloom/bitloom/internal/config"
)

// Info gives add the fields of INFO's replication section, which Sentinel reads in this order.
func (n *Node) Info(add func(field string, value any)) {
	s, settings := n.Status(), n.Settings.Get()
	if s.Link == nil {
		add("role", "master")
	} else {
		add("role", "slave")
		s.linkInfo(add, settings)
	}
	add("connected_slaves", len(s.Replicas))
	if settings.MinReplicas > 0 && settings.MinReplicasLag > 0 {
		add("min_slaves_good_slaves", n.good.Load())
	}
	for i, r := range s.Replicas {
		add(fmt.Sprint("slave", i), fmt.Sprintf("ip=%s,port=%d,state=%s,offset=%d,lag=%d",
			r.Address.Host, r.Address.Port, either(r.Online, "online", "send_bulk"), r.Offset, seconds(r.Lag)))
	}
	add("master_failover_state", string(s.Failover))
	add("master_replid", s.ID)
	add("master_replid2", cmp.Or(s.FormerID, strings.Repeat("0", idLen)))
	add("master_repl_offset", s.Offset)
	add("second_repl_offset", either(s.FormerID != "", s.ForkedAt+1, -1))
	add("repl_backlog_active", either(s.HasBacklog, 1, 0))
	add("repl_backlog_size", settings.BacklogSize)
	add("repl_backlog_first_byte_offset", either(s.HasBacklog, s.Offset-s.Backlog+1, 0))
	add("repl_backlog_histlen", s.Backlog)
}

func (s *Status) linkInfo(add func(string, any), settings *config.Settings) {
	l := s.Link
	up := l.State == Up
	offset := either(l.Foreign, 0, s.Offset) // Sentinel promotes the highest
	add("master_host", l.Primary.Host)
	add("master_port", l.Primary.Port)
	add("master_link_status", either(up, "up", "down"))
	add("master_last_io_seconds_ago", either(up, seconds(time.Since(l.LastHeard)), -1))
	add("master_sync_in_progress", either(l.State == Copying, 1, 0))
	add("slave_read_repl_offset", offset)
	add("slave_repl_offset", offset)
	if l.State == Copying {
		add("master_sync_read_bytes", l.Copied)
		add("master_sync_last_io_seconds_ago", seconds(time.Since(l.LastHeard)))
	}
	add("master_current_sync_attempts", l.Attempts)
	add("master_total_sync_attempts", s.AllAttempts)
	add("total_disconnect_time_sec", seconds(l.downtime()))
	if up {
		add("master_link_up_since_seconds", seconds(time.Since(l.UpSince)))
	} else {
		add("master_link_down_since_seconds", either(l.DownSince.IsZero(), -1, seconds(time.Since(l.DownSince))))
	}
	add("master_link_halted", either(l.State == Halted, 1, 0))
	if l.Cause != nil {
		add("master_link_error", l.Cause)
	}
	if l.Drifting {
		add("master_link_warning", driftWarning)
	}
	add("slave_priority", either(l.Unfit, 0, settings.ReplicaPriority)) // it lacks writes, so it must not be promoted
	add("slave_read_only", 1)
	add("replica_announced", either(settings.ReplicaAnnounced, 1, 0))
}
