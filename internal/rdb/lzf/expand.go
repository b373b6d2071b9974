package lzf

import "slices"

// Expand appends what the tokens in src stand for to dst, which must end with the
// Window bytes that came before them, or with all if there were fewer. It stops at a
// token that is cut short, or once dst has reached limit. It returns how much of src
// it used, and false if a token reaches back too far. It may write in the spare capacity of dst.
func Expand(dst, src []byte, limit int) (expanded []byte, used int, ok bool) {
	for used < len(src) && len(dst) < limit {
		token, end := src[used:], len(dst)
		dst = slices.Grow(dst, maxCopy)
		if token[0] < maxLiteral {
			n := int(token[0]) + 1
			if len(token) <= n {
				break
			}
			if dst, used = dst[:end+n], used+1+n; len(token) > maxLiteral {
				move(dst[end:end+maxLiteral], token[1:])
			} else {
				copy(dst[end:], token[1:])
			}
			continue
		}
		n, size := int(token[0]>>5)+2, 2
		if n == longCopy {
			size++
		}
		if len(token) < size {
			break
		}
		if n == longCopy {
			n += int(token[1])
		}
		from := end - 1 - (int(token[0]&31)<<8 | int(token[size-1]))
		if from < 0 {
			return dst, used, false
		}
		if dst, used = dst[:end+n], used+size; n <= maxLiteral && n <= end-from {
			move(dst[end:end+maxLiteral], dst[from:from+maxLiteral])
		} else {
			repeat(dst, from, end)
		}
	}
	return dst, used, true
}

// move copies maxLiteral bytes without a call, which is quicker than copying fewer.
func move(dst, src []byte) {
	const half = maxLiteral / 2
	first, second := [half]byte(src), [half]byte(src[half:])
	*(*[half]byte)(dst), *(*[half]byte)(dst[half:]) = first, second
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
