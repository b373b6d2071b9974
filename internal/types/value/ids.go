package value

import "github.com/bitloom/bitloom/pkg/ids"

// A Dict is a dictionary of ids.
type Dict struct{ *ids.Dict }

// Clone implements Object.
func (d Dict) Clone() Object { return Dict{d.Dict.Clone()} }

// TypeName returns the name of the module type that holds one in a snapshot.
func (Dict) TypeName() string { return "BLid-dict" }
