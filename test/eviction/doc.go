// Package eviction fills real servers past maxmemory.
package eviction
