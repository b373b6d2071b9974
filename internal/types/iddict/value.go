// Package iddict is the dictionary of ids as a key holds it.
package iddict

import (
	"github.com/bitloom/bitloom/internal/base/feature"
	"github.com/bitloom/bitloom/internal/base/notify"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/ids"
)

// name is that of the module type that holds a dictionary in a snapshot.
const name = "BLid-dict"

// Type describes a Value.
var Type = &value.Type{
	Name:     name,
	Label:    "ids",
	Encoding: value.Raw,
	Events:   notify.Module,
	// A new dictionary would hand its offsets, and with them one user's history, to another.
	Eviction: value.NeverEvicted,
	Forms: []value.Form{
		{Tag: completeTag, Needs: feature.Dictionaries, Encode: encode, Decode: decode},
		{Tag: forgottenTag, Needs: feature.Dictionaries, Encode: encode, Decode: decode},
	},
	ChooseForm: chooseForm,
}

// A Value is a dictionary of ids.
type Value struct{ *ids.Dict }

// Type implements value.Object.
func (Value) Type() *value.Type { return Type }

// Clone implements value.Object.
func (d Value) Clone() value.Object { return Value{d.Dict.Clone()} }
