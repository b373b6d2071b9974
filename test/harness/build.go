package harness

import (
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/bitloom/bitloom/internal/testutil/race"
)

// Build compiles Bitloom into dir and returns the executable's path. It has the race detector if
// the caller does. The working directory must be inside the module.
func Build(dir string) (string, error) {
	path := filepath.Join(dir, "bitloom")
	mode := []string{"-race=false", "-pgo=auto"}
	if race.Enabled { // a guided build would compile the standard library once more
		mode = []string{"-race=true", "-pgo=off"}
	}
	build := exec.Command("go", "build", "-buildvcs=false", mode[0], mode[1], "-o", path, "github.com/bitloom/bitloom/cmd/bitloom")
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, output)
	}
	return path, nil
}
