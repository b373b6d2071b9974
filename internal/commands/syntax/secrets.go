package syntax

import "slices"

// Always is a SecretFrom that hides the arguments from a fixed index on.
func Always(index int) func(args [][]byte) int { return func([][]byte) int { return index } }

// After is a SecretFrom that hides everything after the first argument that introduces a secret.
func After(introduces func(arg []byte) bool) func(args [][]byte) int {
	return func(args [][]byte) int {
		if at := slices.IndexFunc(args, introduces); at >= 0 {
			return at + 1
		}
		return len(args)
	}
}
