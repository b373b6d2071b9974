package glob

// backtrack is the plain twin of Match.
func backtrack(pattern, text []byte) bool {
	if len(text) == 0 { // as in Redis, where only a lone star matches nothing
		return len(pattern) == 0 || string(pattern) == "*"
	}
	var afterStar, retry []byte
	for {
		if len(pattern) > 0 && pattern[0] == '*' {
			if pattern = pattern[1:]; len(pattern) == 0 {
				return true
			}
			afterStar, retry = pattern, text
			continue
		}
		if len(text) == 0 {
			return len(pattern) == 0
		}
		if rest, ok := matchByte(pattern, text[0]); ok {
			pattern, text = rest, text[1:]
			continue
		}
		if len(retry) == 0 {
			return false
		}
		retry = retry[1:]
		pattern, text = afterStar, retry
	}
}

// matchByte matches c against the pattern's first element.
func matchByte(pattern []byte, c byte) (rest []byte, ok bool) {
	switch {
	case len(pattern) == 0:
		return nil, false
	case pattern[0] == '?':
		return pattern[1:], true
	case pattern[0] == '[':
		return matchClass(pattern[1:], c)
	case pattern[0] == '\\' && len(pattern) > 1:
		return pattern[2:], pattern[1] == c
	}
	return pattern[1:], pattern[0] == c
}

func matchClass(class []byte, c byte) (rest []byte, ok bool) {
	negated := len(class) > 0 && class[0] == '^'
	if negated {
		class = class[1:]
	}
	for len(class) > 0 {
		from, to, width := class[0], class[0], 1
		switch {
		case from == '\\' && len(class) > 1:
			from, to, width = class[1], class[1], 2
		case from == ']':
			return class[1:], ok != negated
		case len(class) > 2 && class[1] == '-':
			to, width = class[2], 3
		}
		ok = ok || min(from, to) <= c && c <= max(from, to)
		class = class[width:]
	}
	return nil, ok != negated
}
