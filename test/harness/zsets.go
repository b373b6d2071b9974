package harness

import "slices"

// zsetOf lists members and then scores. A zero loses its sign, as it does when a set is packed.
func (c *Client) zsetOf(key string) []string {
	parts := c.ranges("ZRANGE", key)
	for page := range slices.Chunk(parts, pageLen) {
		for _, score := range c.must(append([]string{"ZMSCORE", key}, page...)...).Texts() {
			if score == "-0" {
				score = "0"
			}
			parts = append(parts, score)
		}
	}
	return parts
}
