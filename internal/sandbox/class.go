package sandbox

import "strings"

// inClass reports whether b matches one item of a pattern.
func inClass(b byte, class string) bool {
	switch class[0] {
	case '.':
		return true
	case '%':
		return inNamedClass(b, class[1])
	case '[':
		set, negated := strings.CutPrefix(class[1:len(class)-1], "^")
		return inSet(b, set) != negated
	}
	return b == class[0]
}

func inSet(b byte, set string) (found bool) {
	for !found && set != "" {
		switch {
		case set[0] == '%' && len(set) > 1:
			found, set = inNamedClass(b, set[1]), set[2:]
		case len(set) > 2 && set[1] == '-':
			found, set = set[0] <= b && b <= set[2], set[3:]
		default:
			found, set = b == set[0], set[1:]
		}
	}
	return found
}

// inNamedClass matches the letter after a %. A capital is the complement.
func inNamedClass(b, name byte) bool {
	var in bool
	folded := swapCase(b, 'A')
	letter := folded-'a' < 26
	switch swapCase(name, 'A') {
	case 'a':
		in = letter
	case 'c':
		in = b < ' ' || b == 0x7f
	case 'd':
		in = isDigit(b)
	case 'l':
		in = b-'a' < 26
	case 'p':
		in = b > ' ' && b < 0x7f && !letter && !isDigit(b)
	case 's':
		in = strings.IndexByte(whitespace, b) >= 0
	case 'u':
		in = b-'A' < 26
	case 'w':
		in = letter || isDigit(b)
	case 'x':
		in = isDigit(b) || folded-'a' < 6
	case 'z':
		in = b == 0
	default:
		return b == name
	}
	return in == (name >= 'a')
}

func isDigit(b byte) bool { return b-'0' < 10 }
