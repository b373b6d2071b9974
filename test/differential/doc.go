// Package differential sends seeded random commands to Bitloom and to real Redis, and compares every
// reply and then all that the two servers hold.
//
// The build tag redis needs Redis 8.8 on PATH. The tag redisbloom adds the filters, and also needs the
// module's path in REDISBLOOM_MODULE. For a longer run from other seeds:
//
//	BITLOOM_SEED=1000 go test -tags redis ./test/differential -rounds 200
//
// Each family of commands is one file, with a generator and a test that hands it to play.
package differential
