package clients

import (
	"fmt"

	"github.com/bitloom/bitloom/internal/store/memory"
)

var errUnread = fmt.Errorf("%w, and it has more unread replies than any other client", memory.ErrFull)

// ShedUnreadReplies closes the client with the most, if they keep everyone's writes out.
func (r *Registry) ShedUnreadReplies(budget *memory.Budget) {
	const (
		shortShare  = 8 // of the machine: with less room than this, memory is short
		unreadShare = 8 // unread replies are the cause once they take more than this
	)
	if budget.Room(memory.Loan) > budget.Machine()/shortShare {
		return
	}
	var worst Client
	sum, most := 0, 0
	for _, c := range r.All() {
		size := c.Info().Backlog
		if sum += size; size > most {
			worst, most = c, size
		}
	}
	if int64(sum) > budget.Machine()/unreadShare {
		worst.Kill(errUnread)
		r.Increment(Evicted)
	}
}
