package harness

import "strconv"

// countMinOf samples the counters, since no command lists them and dumps differ between servers.
func (c *Client) countMinOf(key string) []string {
	query := []string{"CMS.QUERY", key}
	for i := range 500 {
		query = append(query, "u"+strconv.Itoa(i))
	}
	return append(c.Do("CMS.INFO", key).Texts(), c.Do(query...).Texts()...)
}

func (c *Client) topKOf(key string) []string {
	return append(c.Do("TOPK.INFO", key).Texts(), c.Do("TOPK.LIST", key, "WITHCOUNT").Texts()...)
}
