package bloom

import (
	"math"
	"slices"

	"github.com/bitloom/bitloom/internal/base/paged"
	"github.com/bitloom/bitloom/pkg/internal/codec"
	"github.com/bitloom/bitloom/pkg/storage"
)

// A WindowLayout is all of a [Windowed] but its lines.
type WindowLayout struct {
	Seconds, Capacity uint64
	ErrorRate         float64
	// An item sets four cells in each of its lines.
	Lines, LinesPerItem uint64
	// Quarter is the latest that the filter has been advanced to, counted from 1970.
	Quarter uint64
	// Items counts those that were last added in that quarter, in the one before, and so on.
	Items [generations]uint64
}

func (l *WindowLayout) valid() bool {
	return l.Seconds >= 1 && l.Seconds <= MaxWindow &&
		l.Capacity >= 1 && l.Capacity <= maxCapacity && isRate(l.ErrorRate) &&
		l.Lines >= 1 && l.LinesPerItem >= 1 && l.LinesPerItem <= maxHashes/lineParts+1 &&
		l.Quarter <= math.MaxInt64 && slices.Max(l.Items[:]) <= maxCapacity
}

// Layout returns all of w but its lines, which [Windowed.Storage] has.
func (w *Windowed) Layout() WindowLayout { return w.layout }

// LoadWindowLayout returns the filter that a layout describes, with every cell clear.
func LoadWindowLayout(layout WindowLayout, budgets ...Budget) (*Windowed, error) {
	if !layout.valid() {
		return nil, ErrHeader
	}
	if layout.Lines > paged.MaxLen/LineLen {
		return nil, ErrTooLarge
	}
	bytes := int(layout.Lines) * LineLen
	if err := paged.Ask(budgets, windowedSize(bytes)); err != nil {
		return nil, err
	}
	return &Windowed{array: paged.New(bytes), layout: layout}, nil
}

// Storage gives direct access to the lines, which are one array.
func (w *Windowed) Storage() storage.Chunks { return w.chunks() }

func (w *Windowed) chunks() paged.Chunks {
	return paged.Chunks{Owner: &w.owner, Arrays: slices.Values([]*paged.Array{&w.array})}
}

// The body is the layout and then the lines.
var windowedForm = codec.Form[Windowed]{Name: "bloom.Windowed", Version: 1, Err: ErrBinary, Decode: decodeWindowed}

// MarshalBinary is as [Filter.MarshalBinary].
func (w *Windowed) MarshalBinary() ([]byte, error) {
	if w.array.Len() == 0 {
		return nil, ErrUnusable
	}
	return windowedForm.Marshal(w.Size(), func(dst []byte) []byte {
		return w.chunks().AppendAll(codec.AppendRecord(dst, w.layout))
	}), nil
}

// UnmarshalBinary is as [Filter.UnmarshalBinary].
func (w *Windowed) UnmarshalBinary(data []byte) error { return windowedForm.Unmarshal(w, data) }

func decodeWindowed(r *codec.Reader) (*Windowed, error) {
	var layout WindowLayout
	r.Record(&layout)
	w, err := LoadWindowLayout(layout, r.Budget)
	if err != nil {
		return nil, err
	}
	return w, w.chunks().Fill(r.Rest())
}
