package glob

// Compile prepares a pattern, which it copies. It fails only past a limit.
func Compile(pattern []byte) (*Pattern, error) {
	if len(pattern) > MaxLen {
		return nil, ErrTooLong
	}
	p := &Pattern{source: string(pattern), literals: make([]byte, 0, len(pattern))}
	for len(pattern) > 0 {
		c, rest := pattern[0], pattern[1:]
		switch {
		case c == '*':
			if n := len(p.stars); n == 0 || p.stars[n-1] < len(p.literals) {
				p.stars = append(p.stars, len(p.literals))
			}
		case c == '?':
			p.addClass(&class{negated: true})
		case c == '[':
			var members class
			rest = members.parse(rest)
			p.addClass(&members)
		case c == '\\' && len(rest) > 0:
			p.addLiteral(rest[0])
			rest = rest[1:]
		default:
			p.addLiteral(c)
		}
		pattern = rest
	}
	for i := 1; i < len(p.stars) && p.accepts != nil; i++ {
		if p.stars[i]-p.stars[i-1] > MaxStretch {
			return nil, ErrStretch
		}
	}
	return p, nil
}

func (p *Pattern) addLiteral(c byte) {
	if p.accepts != nil {
		p.accept(len(p.literals), c)
	}
	p.literals = append(p.literals, c)
}

func (p *Pattern) addClass(members *class) {
	if p.accepts == nil {
		p.accepts = make([][256]uint64, cap(p.literals)/64+1)
		for element, c := range p.literals {
			p.accept(element, c)
		}
	}
	for c, listed := range &members.listed {
		if listed != members.negated {
			p.accept(len(p.literals), byte(c))
		}
	}
	p.literals = append(p.literals, 0)
}

func (p *Pattern) accept(element int, c byte) { p.accepts[element/64][c] |= 1 << (element % 64) }

type class struct {
	listed  [256]bool
	negated bool
}

// parse reads what follows an opening bracket, and returns what follows the class.
func (c *class) parse(text []byte) (rest []byte) {
	if c.negated = len(text) > 0 && text[0] == '^'; c.negated {
		text = text[1:]
	}
	for len(text) > 0 {
		from, to, width := text[0], text[0], 1
		switch {
		case from == '\\' && len(text) > 1:
			from, to, width = text[1], text[1], 2
		case from == ']':
			return text[1:]
		case len(text) > 2 && text[1] == '-':
			to, width = text[2], 3
		}
		for member := int(min(from, to)); member <= int(max(from, to)); member++ {
			c.listed[member] = true
		}
		text = text[width:]
	}
	return nil
}
