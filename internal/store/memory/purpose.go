package memory

// A Purpose says what memory is asked for, and so how much of the machine it may fill.
type Purpose int

// The purposes, from the first to be refused to the last.
const (
	// Write is data that a client's command adds.
	Write Purpose = iota
	// Loan is data that may pass maxmemory, because eviction will make up for it, or because
	// it is another form of what is stored already.
	Loan
	// Transaction is data that a transaction or script adds once it has begun.
	Transaction
	// Work is what a command needs while it runs, its own text included.
	Work
	// Output is what waits to be sent to a client or a replica, and other state of connections.
	Output
	// Replay is whatever a file or a primary brings. It was accepted once, so it gets the most.
	Replay
	// Change is any write, even a delete, before it takes its locks: it may have to copy what a
	// clone shares. The only refusal is ErrRetained.
	Change

	purposes
)

// A threshold is the percentage of the machine up to which a purpose is granted. Zero is no limit.
type threshold struct {
	data  int64 // counted bytes of keys and values
	total int64 // those, and the counted bytes of buffers
	heap  int64 // what the process has really taken
	waits bool  // for a snapshot to let go of memory, rather than fail
}

// Data may fill less than buffers, so that reads and deletes work on a full server. Replay has room
// for the same data in a larger form. The rest is for the runtime, for garbage and for the kernel.
var thresholds = [purposes]threshold{
	Write:       {total: 75, heap: 90, waits: true},
	Loan:        {total: 80, heap: 90, waits: true},
	Transaction: {data: 80, total: 85, heap: 90, waits: true},
	Work:        {total: 85, heap: 92, waits: true},
	Output:      {total: 85, heap: 92},
	Replay:      {data: 88, total: 92, heap: 94, waits: true},
	Change:      {heap: 87},
}

const (
	// baseline is set aside for the runtime before the counted shares are worked out.
	baseline = 16 << 20
	// bufferFloor is the percentage that buffers get however much data there is, so that
	// somebody can always connect and delete.
	bufferFloor = 2
	// collectorPercent of the machine is where the collector works flat out. It is below every
	// heap threshold, so that garbage alone refuses nothing.
	collectorPercent = 85
)
