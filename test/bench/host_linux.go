package main

import (
	"os"

	"golang.org/x/sys/unix"

	"github.com/bitloom/bitloom/test/harness"
)

var residentBytes = (*harness.Process).ResidentBytes

func allowedCores() ([]int, error) {
	var set unix.CPUSet
	err := unix.SchedGetaffinity(0, &set)
	var cores []int
	for core := 0; len(cores) < set.Count(); core++ {
		if set.IsSet(core) {
			cores = append(cores, core)
		}
	}
	return cores, err
}

// uncache drops a file from the page cache.
func uncache(file *os.File) error { return unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED) }
