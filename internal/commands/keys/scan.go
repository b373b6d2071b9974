package keys

import (
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/glob"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/syntax"
)

func scan(c *command.Call) error {
	o := syntax.NewScan(syntax.Cursor(&c.Args))
	var wantedType []byte
	for c.Args.More() {
		switch {
		case c.Args.Word("TYPE"):
			wantedType = c.Args.Bytes()
		case c.Args.Word("NOVALUES"):
			return syntax.ErrNoValues
		default:
			o.ParseOption(&c.Args)
		}
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	names := make([][]byte, 0, 32)
	const leastKeySize = 8
	o.Fit(c, int(c.Tx.Store().Budget.Data()/leastKeySize), unsafe.Sizeof(names))
	next := c.Tx.Databases().Scan(o.Cursor, o.Count, func(name []byte, typeName string) {
		if o.Matches(name) && (wantedType == nil || command.IsWord(wantedType, typeName)) {
			names = append(names, name)
		}
	})
	syntax.ReplyCursor(c, next)
	c.Reply.Bulks(names)
	return nil
}

// listedKeys is the most names that KEYS collects. For more it goes over the keys twice,
// which spares it a list as large as they are.
const listedKeys = 4096

func matchingKeys(c *command.Call) error {
	pattern, err := glob.Compile(c.Args.Bytes())
	if err != nil {
		return err
	}
	var names [][]byte
	count := 0
	for name := range c.Tx.Databases().Keys {
		if pattern.Match(name) {
			if count++; count <= listedKeys {
				names = append(names, name)
			}
		}
	}
	if count <= listedKeys {
		c.Reply.Bulks(names)
		return nil
	}
	c.Reply.Array(count)
	for name := range c.Tx.Databases().Keys {
		if count == 0 {
			break
		}
		if pattern.Match(name) {
			c.Reply.Bulk(name)
			count--
		}
	}
	return nil
}
