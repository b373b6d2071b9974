//go:build !linux

package disk

func (osFile) Reserve(_, _ int64) error { return nil }
