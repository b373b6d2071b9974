package process

import (
	"os"
	"slices"
	"strings"
	"unsafe"

	"github.com/bitloom/bitloom/internal/config"
)

// hideSecrets returns a copy of the process's arguments, and then blanks them from the first
// option that may hold a password, since any user can list a process's arguments. The strings
// in os.Args are the very memory that the kernel shows.
func hideSecrets() []string {
	var args []string
	for _, arg := range os.Args[1:] {
		args = append(args, strings.Clone(arg))
	}
	if first := slices.IndexFunc(os.Args, isSecretOption); first >= 0 {
		for _, arg := range os.Args[first:] {
			clear(unsafe.Slice(unsafe.StringData(arg), len(arg)))
		}
	}
	return args
}

func isSecretOption(arg string) bool {
	option, isOption := strings.CutPrefix(strings.ToLower(arg), "--")
	name, _, _ := strings.Cut(option, " ")
	return isOption && (config.IsSecret(name) || name == "user" || name == "rename-command")
}
