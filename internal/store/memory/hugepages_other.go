//go:build !linux

package memory

type gatherer struct{}

func (*gatherer) step(int64) {}
