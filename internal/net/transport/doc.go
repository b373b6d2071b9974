// Package transport moves a connection's bytes: a Socket reads them, and an Outbox sends
// replies without blocking. Every byte that waits in an Outbox counts in the memory budget.
package transport
