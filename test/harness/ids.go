package harness

import "strconv"

// dictOf lists a dictionary's ids in the order of their offsets.
func (c *Client) dictOf(key string) (ids []string) {
	for count, _ := strconv.Atoi(c.Do("ID.CARD", key).Text); len(ids) < count; {
		args := []string{"ID.NAMES", key}
		for offset := len(ids); offset < min(len(ids)+pageLen, count); offset++ {
			args = append(args, strconv.Itoa(offset))
		}
		ids = append(ids, c.must(args...).Texts()...)
	}
	return ids
}
