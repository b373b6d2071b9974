// Package stress loads real servers, on Linux and over loopback. Each test takes a second or two
// unless a flag asks for its long form, and -v prints what it measured:
//
//	go test ./test/stress -v -run Connections -connections 10000
//	go test ./test/stress -v -rude 100
//	go test ./test/stress -v -run Soak -soak 20m -rest 2 -race -timeout 30m
//	go test ./test/stress -v -run RealSize -real-size -timeout 30m
//
// The first needs a limit on open files above its count, and the last 2 GB of memory and 4 GB of disk.
package stress
