package main

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"
	"time"

	"github.com/bitloom/bitloom/test/harness"
)

// fullScan is the time that SCAN takes to visit every key, count at a call.
// Cursors and order are a server's own, so the answer is the set of keys.
func fullScan(count int) measure {
	return measure{quantity: duration, take: func(s *server, _ *script) (got sample, err error) {
		err = s.withConn(func(conn *harness.Conn) error {
			var pages [][]byte
			var elapsed time.Duration
			got, err = s.account(func() (err error) {
				start := time.Now()
				pages, err = scanPages(conn, count)
				elapsed = time.Since(start)
				return err
			})
			got.figure = elapsed.Seconds()
			s.note("SCAN", digestKeys(pages))
			return err
		})
		return got, err
	}}
}

// scanPages returns each reply's keys unparsed, to keep the client's share small.
func scanPages(conn *harness.Conn, count int) ([][]byte, error) {
	var pages [][]byte
	buffer := make([]byte, 256<<10)
	for cursor := "0"; len(pages) == 0 || cursor != "0"; {
		if err := conn.Send([]string{"SCAN", cursor, "COUNT", strconv.Itoa(count)}); err != nil {
			return nil, err
		}
		var reply []byte
		for t := (tally{owed: 1}); !t.settled(); {
			n, err := conn.Read(buffer)
			if err = errors.Join(err, t.feed(buffer[:n])); err != nil {
				return nil, err
			}
			reply = append(reply, buffer[:n]...)
		}
		parts := bytes.SplitN(reply, crlf, 5) // *2, $n, the cursor, *n, the keys
		if len(parts) < 5 {
			return nil, fmt.Errorf("malformed SCAN reply %.40q", reply)
		}
		cursor, pages = string(parts[2]), append(pages, parts[4])
	}
	return pages, nil
}

// digestKeys ignores order, and the repeats that SCAN is allowed.
func digestKeys(pages [][]byte) (digest uint64) {
	seen := map[uint32]bool{}
	for _, page := range pages {
		for line := range bytes.SplitSeq(page, crlf) {
			hash := crc32.Checksum(line, castagnoli)
			if !seen[hash] {
				seen[hash] = true
				digest += uint64(hash) * uint64(hash)
			}
		}
	}
	return digest
}

// massExpiry is the time from the moment when so many sign-in keys expire
// until the server, left to itself, has removed them all.
func massExpiry(keys int) measure {
	return measure{quantity: duration, alone: true, take: func(s *server, _ *script) (sample, error) {
		deadline := time.Now().Add(200*time.Millisecond + time.Duration(keys)*3*time.Microsecond)
		expire := each(keys, func(p *pen) { p.send("PEXPIREAT", signInKey(p.index), int(deadline.UnixMilli())) })
		rec, err := play(s.Addr, expire.encode(0))
		if err != nil {
			return sample{}, err
		}
		s.note("PEXPIREAT", rec.digest)
		if time.Now().After(deadline) {
			return sample{}, errors.New("the keys expired before all had their deadline")
		}
		time.Sleep(time.Until(deadline))
		var elapsed time.Duration
		got, err := s.account(func() error {
			defer func() { elapsed = time.Since(deadline) }()
			return s.withConn(awaitNoKeys)
		})
		got.figure = elapsed.Seconds()
		return got, err
	}}
}

func awaitNoKeys(conn *harness.Conn) error {
	return await("the expired keys to go", 5*time.Millisecond, func() (bool, error) {
		left, err := ask(conn, "DBSIZE")
		return left.Text == "0", err
	})
}
