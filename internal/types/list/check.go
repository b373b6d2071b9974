package list

import (
	"cmp"
	"encoding/binary"
	"errors"

	"github.com/bitloom/bitloom/internal/base/invariants"
)

// Check implements invariants.Checker.
func (l *List) Check() error {
	pages := l.pages()
	position, capacity := pages[0].first, 0
	for i := range pages {
		p := &pages[i]
		if p.count == 0 && len(pages) > 1 || p.count > 1 && p.used() > pageSize {
			return errors.New("a page is empty or overfull")
		}
		if err := cmp.Or(p.check(), invariants.Total("a page's position", p.first, position)); err != nil {
			return err
		}
		position, capacity = position+int(p.count), capacity+cap(p.buffer)
	}
	if l.spine == nil {
		return nil
	}
	return invariants.Total("the size of the list's pages", l.spine.bytes, capacity)
}

func (p *page) check() error {
	count := 0
	for data := p.data(); len(data) > 0; count++ {
		length, n := binary.Uvarint(data)
		if n <= 0 || length > uint64(len(data)) || int(length)+2*n > len(data) {
			return errors.New("an element overruns its page")
		}
		end := int(length) + 2*n
		for i := range n {
			if data[i] != data[end-1-i] {
				return errors.New("an element's two lengths differ")
			}
		}
		data = data[end:]
	}
	return invariants.Total("a page's count", int(p.count), count)
}
