package pubsub

import (
	"fmt"
	"strings"

	"github.com/bitloom/bitloom/internal/base/notify"
)

// Notify publishes a keyspace event, if the letters of notify-keyspace-events ask for it.
func (h *Hub) Notify(letters string, db int, key []byte, event notify.Event) {
	if !event.Class.In(letters) {
		return
	}
	if strings.Contains(letters, "K") {
		h.publish(Channel, fmt.Appendf(nil, "__keyspace@%d__:%s", db, key), []byte(event.Name))
	}
	if strings.Contains(letters, "E") {
		h.publish(Channel, fmt.Appendf(nil, "__keyevent@%d__:%s", db, event.Name), key)
	}
}
