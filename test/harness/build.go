package harness

import (
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/bitloom/bitloom/internal/base/invariants"
	"github.com/bitloom/bitloom/internal/testutil/race"
)

// Build compiles Bitloom into dir and returns the executable's path. It has the race detector and
// the invariants tag if the caller does. The working directory must be inside the module.
func Build(dir string) (string, error) {
	path := filepath.Join(dir, "bitloom")
	args := []string{"build", "-buildvcs=false", fmt.Sprint("-race=", race.Enabled), "-o", path}
	if invariants.On {
		args = append(args, "-tags=invariants")
	}
	if race.Enabled || invariants.On { // a guided build would compile the packages once more
		args = append(args, "-pgo=off")
	}
	build := exec.Command("go", append(args, "github.com/bitloom/bitloom/cmd/bitloom")...)
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, output)
	}
	return path, nil
}
