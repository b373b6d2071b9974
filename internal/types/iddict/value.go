// Package iddict is the dictionary of ids as a key holds it.
package iddict

import (
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/ids"
)

// A Value is a dictionary of ids.
type Value struct{ *ids.Dict }

// Clone implements value.Object.
func (d Value) Clone() value.Object { return Value{d.Dict.Clone()} }

// TypeName returns the name of the module type that holds one in a snapshot.
func (Value) TypeName() string { return "BLid-dict" }
