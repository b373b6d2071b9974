// Package value defines what a key can hold, and the descriptor by which the rest of the
// server handles a value without knowing its type.
package value

// An Object is any value but a short string, which is packed in the keyspace's table.
// Objects are compared with ==, so each is a pointer or a struct around one.
type Object interface {
	// Type returns the object's descriptor.
	Type() *Type
	// Size returns the memory that the object holds, in constant time.
	Size() int
	// Clone returns a cheap copy that another goroutine may read.
	Clone() Object
	// Release ends the object's life, so that its memory can be reused.
	Release()
}

// StringName is what TYPE calls a string.
const StringName = "string"

// TypeName returns what TYPE calls a value. One without an Object is a short string.
func TypeName(o Object) string {
	if o == nil {
		return StringName
	}
	return o.Type().Name
}
