package server

import (
	"github.com/bitloom/bitloom/internal/base/notify"
	"github.com/bitloom/bitloom/internal/messages/tracking"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// observeKeyspace is put off until something needs events, so that most servers
// never pay for them.
func (s *Server) observeKeyspace() { s.store.Observe(observer{s}) }

// An observer passes the keyspace's events to caches and to subscribers.
type observer struct{ *Server }

func (o observer) Changed(tx *keyspace.Tx, name []byte) {
	origin, _ := tx.Origin.(*tracking.Client)
	o.tracker.Changed(name, origin)
}

func (o observer) Notify(tx *keyspace.Tx, name []byte, event notify.Event) {
	o.hub.Notify(o.settings.Get().NotifyKeyspaceEvents, tx.DB, name, event)
}

func (o observer) Flushed(*keyspace.Tx) { o.tracker.Flushed() }
