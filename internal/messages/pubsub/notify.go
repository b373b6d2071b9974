package pubsub

import (
	"fmt"
	"strings"
)

// classesOfA are the classes with events here that the letter A of notify-keyspace-events stands for.
const classesOfA = "g$lshzxe"

// classOf returns the letter that turns an event on.
func classOf(event string) string {
	switch event {
	case "del", "expire", "persist", "rename_from", "rename_to", "move_from", "move_to", "copy_to", "restore":
		return "g"
	case "sadd", "srem", "spop", "sinterstore", "sunionstore", "sdiffstore":
		return "s"
	case "lpush", "rpush", "lpop", "rpop", "linsert", "lset", "lrem", "ltrim", "sortstore":
		return "l"
	case "expired":
		return "x"
	case "evicted":
		return "e"
	case "keymiss":
		return "m"
	case "new":
		return "n"
	case "overwritten":
		return "o"
	case "type_changed":
		return "c"
	}
	if event[0] == 'h' || event[0] == 'z' {
		return event[:1]
	}
	return "$"
}

// Notify publishes a keyspace event, if the letters of notify-keyspace-events ask for it.
func (h *Hub) Notify(letters string, db int, key []byte, event string) {
	if letters == "" || event == "" {
		return
	}
	class := classOf(event)
	if !strings.Contains(letters, class) && (!strings.Contains(letters, "A") || !strings.Contains(classesOfA, class)) {
		return
	}
	if strings.Contains(letters, "K") {
		h.publish(Channel, fmt.Appendf(nil, "__keyspace@%d__:%s", db, key), []byte(event))
	}
	if strings.Contains(letters, "E") {
		h.publish(Channel, fmt.Appendf(nil, "__keyevent@%d__:%s", db, event), key)
	}
}
