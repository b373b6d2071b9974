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

// tdigestOf leaves out TDIGEST.INFO, which tells how many values are still in the buffer.
func (c *Client) tdigestOf(key string) []string {
	query := []string{"TDIGEST.QUANTILE", key}
	for percent := 1; percent < 100; percent++ {
		query = append(query, strconv.Itoa(percent)+"e-2")
	}
	return append(c.Do(query...).Texts(), c.Do("TDIGEST.MIN", key).Text, c.Do("TDIGEST.MAX", key).Text, c.Do("TDIGEST.RANK", key, "inf").Raw)
}
