// Package settings implements CONFIG.
package settings

import (
	"bytes"
	"errors"

	"github.com/bitloom/bitloom/internal/base/glob"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/syntax"
	"github.com/bitloom/bitloom/internal/config"
)

type handlers struct {
	live       *config.Live
	resetStats func(*command.Call)
	isLocal    func(*command.Call) bool
}

// Family returns CONFIG. It calls resetStats with all shards locked, and isLocal to
// learn whether a client is on this machine.
func Family(live *config.Live, resetStats func(*command.Call), isLocal func(*command.Call) bool) command.Family {
	h := handlers{live, resetStats, isLocal}
	return command.Family{Group: "server", Commands: []command.Command{
		{Name: "config", Arity: -2, Summary: "Works on settings.", Subcommands: []command.Command{
			{Name: "get", Arity: -3, Flags: command.Admin, Run: get,
				Syntax: "pattern [pattern ...]", Summary: "Returns the settings whose names match."},
			{Name: "set", Arity: -4, Flags: command.Admin | command.Alone, SecretFrom: syntax.After(isSecret), Run: h.set,
				Syntax: "name value [name value ...]", Summary: "Changes settings, all or none."},
			{Name: "rewrite", Arity: 2, Flags: command.Admin | command.Alone, Run: h.rewrite,
				Summary: "Brings the configuration file up to date, keeping its comments and order."},
			{Name: "resetstat", Arity: 2, Flags: command.Admin | command.AllShards, Run: h.resetStat,
				Summary: "Sets the counters that INFO reports back to zero."},
		}},
	}}
}

func get(c *command.Call) error {
	var names, values [][]byte
	for name, value := range c.Settings().All {
		names, values = append(names, []byte(name)), append(values, []byte(value))
	}
	spellings := make([][]byte, len(names))
	for _, text := range c.Args.Rest() {
		pattern, err := glob.Compile(bytes.ToLower(text))
		if err != nil {
			return err
		}
		for i, name := range names {
			if spellings[i] == nil && pattern.Match(name) {
				if spellings[i] = name; pattern.String() == string(name) { // a plain name comes back as it was spelled
					spellings[i] = text
				}
			}
		}
	}
	var pairs [][]byte
	for i, name := range spellings {
		if name != nil {
			pairs = append(pairs, name, values[i])
		}
	}
	c.Reply.Map(len(pairs) / 2)
	for _, text := range pairs {
		c.Reply.Bulk(text)
	}
	return nil
}

func (h handlers) set(c *command.Call) error {
	if c.Args.Len()%2 != 0 {
		return command.ErrSyntax
	}
	var pairs []string
	for _, arg := range c.Args.Rest() {
		pairs = append(pairs, string(arg))
	}
	switch name, err := h.live.SetForClient(h.isLocal(c), pairs...); {
	case errors.Is(err, config.ErrUnknown):
		return command.Errorf("ERR Unknown option or number of arguments for CONFIG SET - '%s'", command.Excerpt([]byte(name)))
	case err != nil:
		return command.Errorf("ERR CONFIG SET failed (possibly related to argument '%s') - %v", name, err)
	}
	c.Reply.OK()
	return nil
}

func (h handlers) rewrite(c *command.Call) error {
	switch err := h.live.Rewrite(); {
	case errors.Is(err, config.ErrNoFile):
		return command.Error("ERR The server is running without a config file")
	case err != nil:
		return command.Errorf("ERR Rewriting config file: %v", err)
	}
	c.Reply.OK()
	return nil
}

func (h handlers) resetStat(c *command.Call) error {
	h.resetStats(c)
	c.Reply.OK()
	return nil
}

func isSecret(name []byte) bool { return config.IsSecret(string(name)) }
