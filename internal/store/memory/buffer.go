package memory

// A Buffer is the share of a Budget that something other than data holds.
type Buffer struct {
	// Purpose is what Resize asks for.
	Purpose Purpose
	budget  *Budget
	size    int
}

// NewBuffer returns an empty share.
func (b *Budget) NewBuffer(p Purpose) Buffer { return Buffer{Purpose: p, budget: b} }

// Size returns the size of the share.
func (b *Buffer) Size() int { return b.size }

// Grow adds n bytes to the share, if there is room.
func (b *Buffer) Grow(n int) error { return b.grow(n, n) }

// Resize changes the share, unless there is no room for it to grow.
func (b *Buffer) Resize(size int) error { return b.resize(size, size-b.size) }

// Reallocate is Resize for a buffer that is copied when it grows, so that for a moment both exist.
func (b *Buffer) Reallocate(size int) error { return b.resize(size, size) }

func (b *Buffer) resize(size, fresh int) error {
	if size <= b.size {
		b.Release(b.size - size)
		return nil
	}
	return b.grow(size-b.size, fresh)
}

func (b *Buffer) grow(n, fresh int) error {
	err := b.budget.take(&b.budget.buffers, b.Purpose, int64(n), int64(fresh))
	if err == nil {
		b.size += n
	}
	return err
}

// Cover makes the share at least size, for bytes that have been allocated and cannot be refused.
func (b *Buffer) Cover(size int) {
	if size > b.size {
		b.budget.heap.estimate.Add(int64(size - b.size))
		b.Release(b.size - size)
	}
}

// Release gives back n bytes.
func (b *Buffer) Release(n int) {
	b.size -= n
	b.budget.buffers.Add(int64(-n))
}

// Clear gives back the whole share.
func (b *Buffer) Clear() {
	if b.size != 0 {
		b.Release(b.size)
	}
}
