package catalog

import (
	"slices"
	"strings"

	"github.com/bitloom/bitloom/internal/command"
)

func docs(c *command.Call) error {
	var commands []*command.Command
	for _, entry := range named(c) {
		if entry != nil && !slices.Contains(commands, entry) {
			commands = append(commands, entry)
		}
	}
	described, err := docsOf(commands)
	if err != nil {
		return err
	}
	write(c.Reply, described)
	return nil
}

func docsOf(commands []*command.Command) (object, error) {
	var all object
	for _, c := range commands {
		arguments, err := parseSyntax(c.Syntax)
		if err != nil {
			return nil, command.Errorf("ERR the syntax of '%s' is faulty: %v", c.FullName(), err)
		}
		children, err := docsOf(c.Children())
		if err != nil {
			return nil, err
		}
		doc := object{"summary", c.Summary, "group", c.Group()}
		if c.Group() == moduleGroup {
			doc = append(doc, "module", moduleName)
		}
		if len(arguments) > 0 {
			doc = append(doc, "arguments", argumentDocs(arguments, c.Keys.First > 0))
		}
		if len(children) > 0 {
			doc = append(doc, "subcommands", children)
		}
		all = append(all, c.FullName(), doc)
	}
	return all, nil
}

func argumentDocs(arguments []argument, hasKeys bool) (all array) {
	for _, a := range arguments {
		doc := object{"name", a.name}
		switch {
		case a.parts != nil:
			doc = append(doc, "type", a.kind, "arguments", argumentDocs(a.parts, hasKeys))
		case a.kind == value && hasKeys && namesKey(a.name):
			doc = append(doc, "type", "key", "display_text", a.name, "key_spec_index", 0)
		default:
			doc = append(doc, "type", a.kind, "display_text", a.name)
		}
		if a.token != "" {
			doc = append(doc, "token", a.token)
		}
		var flags labels
		flags.add("optional", a.optional)
		flags.add("multiple", a.multiple)
		flags.add("multiple_token", a.multipleToken)
		if flags != nil {
			doc = append(doc, "flags", flags)
		}
		all = append(all, doc)
	}
	return all
}

func namesKey(name string) bool {
	return strings.HasSuffix(name, "key") || name == "source" || name == "destination"
}
