// Package container runs real servers under real memory limits, each in a cgroup of its own.
//
// It needs Linux, the build tag cgroup, and the right to make cgroups below the one that it runs
// in. With cgroup v2, set BITLOOM_CGROUP to a directory that hands down the memory controller.
// For a long soak:
//
//	BITLOOM_SEED=7 go test -tags cgroup ./test/container -run Soak -runs 100 -timeout 2h -v
package container
