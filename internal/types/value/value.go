// Package value defines what a key can hold.
package value

import (
	"github.com/bitloom/bitloom/internal/store/table"
)

// An Object is any value but a short string.
type Object = table.Object

// An Expiring object has parts with deadlines of their own.
type Expiring interface {
	// NextExpiry returns a time before which no part expires, or zero if none will.
	NextExpiry() int64
}

// TypeName returns what TYPE calls the value.
func TypeName(o Object) string {
	if named, ok := o.(interface{ TypeName() string }); ok {
		return named.TypeName()
	}
	return "string"
}
