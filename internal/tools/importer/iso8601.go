package importer

import (
	"strings"
	"time"
)

// parseISO8601 also takes the forms that warehouses write, such as "2026-06-01 10:00:00.5 UTC" and
// "2026-06-01 10:00:00+08". It respells them all as RFC 3339, which the time package reads
// three times as fast as any other layout. A time without an offset comes back as UTC.
func parseISO8601(text string) (t time.Time, known precision, ok bool) {
	rfc3339 := make([]byte, 0, 64)
	var rest string
	switch {
	case len(text) >= 10 && text[4] == '-':
		rfc3339, rest = append(rfc3339, text[:10]...), text[10:]
	case len(text) >= 8:
		rfc3339, rest = append(rfc3339, text[:4]+"-"+text[4:6]+"-"+text[6:8]...), text[8:]
	}
	clock, offset := "00:00:00", ""
	if rest != "" {
		if rest[0] != 'T' && rest[0] != 't' && rest[0] != ' ' {
			return t, 0, false
		}
		clock, offset = cutClock(rest[1:])
		if known = instant; offset == "" {
			known = wallClock
		}
	}
	rfc3339 = appendOffset(appendClock(append(rfc3339, 'T'), clock), strings.TrimPrefix(offset, " "))
	err := t.UnmarshalText(rfc3339)
	return t, known, err == nil
}

func cutClock(text string) (clock, rest string) {
	n := 0
	for n < len(text) && ('0' <= text[n] && text[n] <= ':' || text[n] == '.' || text[n] == ',') {
		n++
	}
	return text[:n], text[n:]
}

func appendClock(dst []byte, clock string) []byte {
	switch {
	case len(clock) == len("15:04"):
		return append(dst, clock+":00"...)
	case len(clock) >= len("150405") && isDigits(clock[:6]):
		return append(dst, clock[:2]+":"+clock[2:4]+":"+clock[4:]...)
	}
	return append(dst, clock...)
}

func appendOffset(dst []byte, offset string) []byte {
	switch {
	case offset == "", offset == "z", offset == "UTC":
		return append(dst, 'Z')
	case len(offset) == len("+08"):
		return append(dst, offset+":00"...)
	case len(offset) == len("+0800"):
		return append(dst, offset[:3]+":"+offset[3:]...)
	}
	return append(dst, offset...)
}
