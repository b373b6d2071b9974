package sandbox

import lua "github.com/yuin/gopher-lua"

// unpackSome returns up to limit values, after the offset of the next. With neither
// limit nor offset, it returns just all the values.
func unpackSome(c Call, limit, offset int) int {
	data, all := c.String(1), limit == 0 && offset == 0
	if limit < 0 || offset < 0 {
		c.Fail("Invalid request to unpack with offset of %d and limit of %d.", offset, len(data))
	} else if offset > len(data) {
		c.Fail("Start offset %d greater than input length %d.", offset, len(data))
	}
	u := unpacker{c, data[offset:]}
	for c.SetTop(0); u.rest != "" && (all || c.GetTop() < limit); {
		c.Push(u.value(0))
	}
	if offset = len(data) - len(u.rest); u.rest == "" {
		offset = -1
	}
	if !all {
		c.Insert(lua.LNumber(offset), 1)
	}
	return c.GetTop()
}

type unpacker struct {
	c    Call
	rest string
}

func (u *unpacker) take(n int) (taken string) {
	if n > len(u.rest) {
		u.c.Fail("Missing bytes in input.")
	}
	taken, u.rest = u.rest[:n], u.rest[n:]
	return taken
}

func (u *unpacker) number(kind byte, size int) float64 {
	return field{kind: kind, size: size, bigEndian: true}.read(u.take(size))
}

// smallString takes the next value if it is one, as the usual key is.
func (u *unpacker) smallString() (text string, ok bool) {
	if u.rest == "" || u.rest[0] < tagSmallString || u.rest[0] >= tagNil {
		return "", false
	}
	return u.take(int(u.take(1)[0] - tagSmallString)), true
}

func (u *unpacker) value(depth int) lua.LValue {
	if depth > maxDepth {
		u.c.Fail("stack overflow (MessagePack is nested too deeply)")
	}
	if text, ok := u.smallString(); ok {
		return lua.LString(text)
	}
	switch tag := u.take(1)[0]; {
	case tag < tagSmallMap || tag >= tagNegative:
		return Number(float64(int8(tag)))
	case tag < tagSmallArray:
		return u.record(int(tag-tagSmallMap), depth)
	case tag < tagSmallString:
		return u.array(int(tag-tagSmallArray), depth)
	case tag == tagNil:
		return lua.LNil
	case tag == tagFalse || tag == tagTrue:
		return lua.LBool(tag == tagTrue)
	case tag == tagFloat32:
		return Number(u.number('f', 4))
	case tag == tagFloat64:
		return Number(u.number('d', 8))
	case tag-tagUint8 < 4:
		return Number(u.number('I', 1<<(tag-tagUint8)))
	case tag-tagInt8 < 4:
		return Number(u.number('i', 1<<(tag-tagInt8)))
	case tag-tagString8 < 3:
		return lua.LString(u.take(int(u.number('I', 1<<(tag-tagString8)))))
	case tag-tagArray16 < 2:
		return u.array(int(u.number('I', 2<<(tag-tagArray16))), depth)
	case tag-tagMap16 < 2:
		return u.record(int(u.number('I', 2<<(tag-tagMap16))), depth)
	}
	u.c.Fail("Bad data format in input.")
	return nil
}

func (u *unpacker) array(n, depth int) lua.LValue {
	t := u.c.NewArray(min(n, 16))
	for i := range n {
		u.c.SetElement(t, i+1, u.value(depth+1))
	}
	return t
}

func (u *unpacker) record(n, depth int) lua.LValue {
	t := newRecord()
	for range n {
		if name, ok := u.smallString(); ok {
			u.c.setField(t, name, u.value(depth+1))
		} else {
			u.c.SetPair(t, u.value(depth+1), u.value(depth+1))
		}
	}
	return t
}
