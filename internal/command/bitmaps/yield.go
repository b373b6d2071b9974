package bitmaps

import "runtime"

func yield() { runtime.Gosched() }
