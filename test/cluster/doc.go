// Package cluster tests cluster mode with real processes. The tests tagged cluster need etcd and redis-cli.
package cluster
