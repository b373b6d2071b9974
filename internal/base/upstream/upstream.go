// Package upstream knows the names of Redis's commands, whether or not Bitloom has them.
package upstream

import (
	_ "embed"
	"strings"
)

//go:embed commands.txt
var commandList string

// Commands maps the full name of each of Redis's commands to its family.
func Commands() map[string]string {
	groups := map[string]string{}
	for line := range strings.Lines(commandList) {
		if words := strings.Fields(line); words[0] != "#" {
			for _, name := range words[1:] {
				groups[name] = words[0]
			}
		}
	}
	return groups
}
