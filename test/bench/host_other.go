//go:build !linux

package main

import (
	"errors"
	"os"

	"github.com/bitloom/bitloom/test/harness"
)

var errNotLinux = errors.New("the benchmark runs only on Linux")

func residentBytes(*harness.Process) (int64, error) { return 0, errNotLinux }

func allowedCores() ([]int, error) { return nil, errNotLinux }

func uncache(*os.File) error { return errors.ErrUnsupported }
