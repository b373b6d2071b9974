package main

// clusterRows compare Bitloom in cluster mode with itself outside it.
func clusterRows(s scale) []row {
	logins := loginMix(max(s.of(million), 32)).row(s, 0.9)
	logins.name = "Cluster mode on one node: a login of six commands, 1 M users, depth 48"
	logins.variant, logins.close = []string{"--cluster-enabled", "yes"}, true
	return []row{logins}
}
