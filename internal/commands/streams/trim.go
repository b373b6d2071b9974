package streams

import (
	"cmp"

	"github.com/bitloom/bitloom/internal/base/feature"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/types/stream"
)

// trimOptions are those that XADD and XTRIM share.
type trimOptions struct {
	trim             stream.Trim
	policy           policyOption
	wanted, hasLimit bool
}

// read reports whether the next argument is one of them.
func (o *trimOptions) read(a *command.Args) bool {
	switch {
	case option(a, "MAXLEN"):
		o.readPrecision(a)
		o.trim.MaxLen = int(notNegative(a, command.Error("ERR The MAXLEN argument must be >= 0.")))
	case option(a, "MINID"):
		o.readPrecision(a)
		o.trim.ByID, o.trim.MinID = true, readID(a)
	case option(a, "LIMIT"):
		o.trim.Limit, o.hasLimit = int(notNegative(a, command.Error("ERR The LIMIT argument must be >= 0."))), true
	default:
		return o.policy.read(a)
	}
	return true
}

func (o *trimOptions) readPrecision(a *command.Args) {
	if o.wanted {
		a.Fail(command.Error("ERR syntax error, MAXLEN and MINID options at the same time are not compatible"))
	}
	if o.wanted, o.trim.Approximate = true, option(a, "~"); !o.trim.Approximate {
		option(a, "=")
	}
}

// finish checks the options together, and fills in the defaults.
func (o *trimOptions) finish(c *command.Call, required bool) {
	o.trim.Policy = o.policy.policy
	switch {
	case o.trim.Limit != 0 && !o.wanted:
		c.Args.Fail(command.Error("ERR syntax error, LIMIT cannot be used without specifying a trimming strategy"))
	case required && !o.wanted:
		c.Args.Fail(command.Error("ERR syntax error, XTRIM must be called with a trimming strategy"))
	case c.Replaying(): // Redis makes the threshold exact, and leaves the LIMIT in
		o.trim.Limit = 0
	case o.hasLimit && !o.trim.Approximate:
		c.Args.Fail(command.Error("ERR syntax error, LIMIT cannot be used without the special ~ option"))
	case o.trim.Approximate && !o.hasLimit:
		const nodes, usualEntries, mostEntries = 100, 100, 10_000
		o.trim.Limit = nodes * cmp.Or(min(c.Settings().StreamNodeMaxEntries, mostEntries), usualEntries)
	}
}

// exactTrim adds options that remove what a trim has removed up to the ID reached, wherever the nodes end.
func (r *record) exactTrim(s *stream.Stream, policy stream.Policy, reached stream.ID) *record {
	if policy != stream.KeepRefs {
		r.words(policyWords[policy])
	}
	for e := range s.Forward(stream.After(reached)) {
		return r.words("MINID").id(e.ID)
	}
	return r.words("MAXLEN", "0")
}

func xtrim(c *command.Call) error {
	key := c.Args.Key()
	var o trimOptions
	for c.Args.More() {
		if !o.read(&c.Args) {
			c.Args.Fail(command.ErrSyntax)
		}
	}
	o.finish(c, true)
	s, err := editStream(c, key)
	if err != nil {
		return err
	}
	removed, reached := s.Trim(o.trim)
	if removed > 0 {
		if c.Tx.Changed(key, stream.Type.Event("xtrim")); c.Tx.Journaling() {
			newRecord("XTRIM").add(key.Name).exactTrim(s, o.trim.Policy, reached).journal(c)
		}
	}
	c.Reply.Int(removed)
	return nil
}

// optionFeatures returns what a replica needs for the options of XADD or XTRIM.
func optionFeatures(args [][]byte) feature.Set {
	for i := 2; i < len(args); i++ {
		switch is := func(word string) bool { return command.IsWord(args[i], word) }; {
		case is("DELREF"), is("ACKED"), is("IDMP"), is("IDMPAUTO"):
			return feature.NewStreams
		case is("MAXLEN"), is("MINID"), is("LIMIT"):
			if i++; i < len(args) && (is("~") || is("=")) {
				i++
			}
		case !is("NOMKSTREAM") && !is("KEEPREF"):
			return feature.None
		}
	}
	return feature.None
}
