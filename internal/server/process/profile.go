package process

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime/pprof"
)

// profileVariable names a directory for a CPU profile of the whole run. `make pgo` uses it.
const profileVariable = "BITLOOM_PROFILE_DIR"

func withProfile(run func() error) error {
	dir := os.Getenv(profileVariable)
	if dir == "" {
		return run()
	}
	file, err := os.Create(filepath.Join(dir, fmt.Sprintf("cpu-%d.prof", os.Getpid())))
	if err != nil {
		return err
	}
	defer file.Close()
	if err := pprof.StartCPUProfile(file); err != nil {
		return err
	}
	defer pprof.StopCPUProfile()
	return run()
}
