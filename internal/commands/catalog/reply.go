package catalog

import "github.com/bitloom/bitloom/internal/net/resp"

// A description is built from strings, ints, nil and these, and then written.
type (
	array  []any
	set    []any
	labels []string // a set of statuses
	object []any    // names and values in turn
)

func write(w *resp.Writer, description any) {
	var elements []any
	switch d := description.(type) {
	case nil:
		w.Null()
	case int:
		w.Int(d)
	case string:
		w.BulkString(d)
	case labels:
		w.Set(len(d))
		for _, label := range d {
			w.Status(label)
		}
	case array:
		w.Array(len(d))
		elements = d
	case set:
		w.Set(len(d))
		elements = d
	case object:
		w.Map(len(d) / 2)
		elements = d
	}
	for _, element := range elements {
		write(w, element)
	}
}

// add appends label if it applies.
func (l *labels) add(label string, applies bool) {
	if applies {
		*l = append(*l, label)
	}
}
