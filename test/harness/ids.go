package harness

import "strconv"

// dictOf lists a dictionary's ids in the order of their offsets.
func (c *Client) dictOf(key string) []string {
	count, _ := strconv.Atoi(c.Do("ID.CARD", key).Text)
	args := []string{"ID.NAMES", key}
	for offset := range count {
		args = append(args, strconv.Itoa(offset))
	}
	return c.Do(args...).Texts()
}
