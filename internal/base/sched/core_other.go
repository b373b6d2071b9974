//go:build !linux

package sched

func yieldToKernel() {}
