package harness

// zsetOf lists members and then scores. A zero loses its sign, as it does when a set is packed.
func (c *Client) zsetOf(key string) []string {
	parts := c.Do("ZRANGE", key, "0", "-1").Texts()
	for _, score := range c.Do(append([]string{"ZMSCORE", key}, parts...)...).Texts() {
		if score == "-0" {
			score = "0"
		}
		parts = append(parts, score)
	}
	return parts
}
