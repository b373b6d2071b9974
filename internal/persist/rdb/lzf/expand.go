package lzf

import "slices"

// Expand appends what the tokens in src stand for to dst, which must end with the
// Window bytes that came before them, or with all if there were fewer. It stops at a
// token that is cut short, or once dst has reached limit. It returns how much of src
// it used, and false if a token reaches back too far. It may write in the spare capacity of dst.
func Expand(dst, src []byte, limit int) (expanded []byte, used int, ok bool) {
	for {
		room := slices.Grow(dst, 2*maxCopy)
		stop := min(limit, cap(room)-maxCopy)
		end, n, ok := expandUpTo(room[:cap(room)], src[used:], len(dst), stop)
		if dst, used = room[:end], used+n; !ok || end < stop || end >= limit {
			return dst, used, ok
		}
	}
}

// expandUpTo writes from end on until it reaches stop, after which dst has room for one more token.
func expandUpTo(dst, src []byte, end, stop int) (newEnd, used int, ok bool) {
	for used < len(src) && end < stop {
		first := int(src[used])
		if first < maxLiteral {
			next := used + first + 2
			if next > len(src) {
				break
			}
			if used+MaxToken <= len(src) {
				move(dst[end:end+maxLiteral], src[used+1:used+MaxToken], first+1)
			} else {
				copy(dst[end:], src[used+1:next])
			}
			end, used = end+first+1, next
			continue
		}
		n, last := first>>5+2, used+1
		if n == longCopy && last < len(src) {
			n, last = n+int(src[last]), last+1
		}
		if last >= len(src) {
			break
		}
		from := end - 1 - (first&31<<8 | int(src[last]))
		if from < 0 {
			return end, used, false
		}
		if n <= maxLiteral && n <= end-from {
			move(dst[end:end+maxLiteral], dst[from:from+maxLiteral], n)
		} else {
			repeat(dst[:end+n], from, end)
		}
		end, used = end+n, last+1
	}
	return end, used, true
}

// move copies at least n bytes, of at most maxLiteral, without a call.
func move(dst, src []byte, n int) {
	const half = maxLiteral / 2
	first := [half]byte(src)
	if n > half {
		second := [half]byte(src[half:])
		*(*[half]byte)(dst[half:]) = second
	}
	*(*[half]byte)(dst) = first
}

// repeat fills p from end on with copies of p[from:end].
func repeat(p []byte, from, end int) {
	if end-from == 1 && p[from] == 0 {
		clear(p[end:])
		return
	}
	for end < len(p) {
		end += copy(p[end:], p[from:end])
	}
}
