package main

import (
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"sync"
	"time"

	"github.com/bitloom/bitloom/internal/base/hashslot"
)

func acrossRows(s scale) []row {
	bits := max(s.of(100*million)/bitmapParts, 1024)
	take := func(server *server, _ *script) (got sample, err error) {
		err = server.clustered(3, func(nodes []clusterNode) (err error) {
			got, err = takeRollingTime(server, nodes, bits)
			return err
		})
		return got, err
	}
	return []row{{
		name: "Rolling 30-day actives across three nodes, 365 days at 25 % in 64 parts, all cores", work: once("PING"),
		measure: measure{quantity: duration, alone: true, take: take}, goal: atLeast(10), allCores: true, redisOnly: true,
		peerBytes: 3 * yearDays * bitmapParts * bits / 16,
	}}
}

// inParts plays a load once for each of the hash tags, which it puts before every key.
func inParts(l load, tags ...string) load {
	op, each := l.op, l.ops
	l.ops, l.op = each*len(tags), func(p *pen) {
		index := p.index
		p.tag, p.index = tags[index/each], index%each
		op(p)
		p.index = index
	}
	return l
}

// takeRollingTime times one BM.ACROSS, or else a client that sends all the nodes their BITOPs at once and adds up the counts.
func takeRollingTime(s *server, nodes []clusterNode, bits int) (sample, error) {
	tags := make([][]string, len(nodes))
	for part := range bitmapParts {
		tag := fmt.Sprintf("{%d}", part)
		owner := (hashslot.Of([]byte(tag))*len(nodes) + len(nodes) - 1) / hashslot.Count
		tags[owner] = append(tags[owner], tag)
	}
	var scripts []*script
	for i, node := range nodes {
		var setup []load
		for _, l := range pairedDays(bits, halfSet) {
			setup = append(setup, inParts(l, tags[i]...))
		}
		if err := node.playAll("setup", encodeAll(setup)); err != nil {
			return sample{}, err
		}
		work := inParts(load{ops: 1, op: rollingByBlocks}, tags[i]...)
		if s.isBitloom() {
			work = inParts(once(slices.Concat([]any{"BM.ACROSS", 0, bitmapParts - 1}, questions()[0].command)...), "{*}")
		}
		scripts = append(scripts, work.encode(0))
	}
	if s.isBitloom() {
		scripts = scripts[:1]
	}
	counts, errs := make([][]int, len(scripts)), make([]error, len(scripts))
	var asking sync.WaitGroup
	start := time.Now()
	for i, work := range scripts {
		work.gist = func(replies []byte) []int {
			counts[i] = countsOf(bits)(replies)
			return nil
		}
		asking.Go(func() { _, errs[i] = play(nodes[i].Addr, work) })
	}
	asking.Wait()
	series := make([]int, yearDays)
	for at, count := range slices.Concat(counts...) {
		series[at%yearDays] += count
	}
	took := time.Since(start)
	if series[0] == 0 {
		errs = append(errs, errors.New("nobody was counted"))
	}
	s.note("the series", uint64(crc32.ChecksumIEEE(fmt.Append(nil, series))))
	return sample{figure: took.Seconds()}, errors.Join(errs...)
}
