package list

import (
	"github.com/bitloom/bitloom/internal/base/notify"
	"github.com/bitloom/bitloom/internal/types/value"
)

// Type describes a List.
var Type = &value.Type{
	Name:     "list",
	Label:    "list",
	Encoding: encoding,
	Events:   notify.List,
	Eviction: value.Evictable,
	Forms: []value.Form{
		{Tag: typeList, Encode: encodeList, Decode: decodeList},
		{Tag: typeListZiplist, Decode: decodeList},
		{Tag: typeQuicklist, Decode: decodeList},
		{Tag: typeQuicklist2, Decode: decodeList},
	},
}

// Type implements value.Object.
func (*List) Type() *value.Type { return Type }

// encoding returns Redis's name for a list of this size, under its default settings.
func encoding(o value.Object) string {
	const listpackLimit, listpackHeader = 8 << 10, 7
	size := listpackHeader
	for _, p := range o.(*List).pages() {
		if size += p.used(); size > listpackLimit {
			return "quicklist"
		}
	}
	return "listpack"
}
