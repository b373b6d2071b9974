package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bitloom/bitloom/internal/base/hashslot"
	"github.com/bitloom/bitloom/test/harness"
)

// Two nodes have half the slots each, and give the first sixth of all to a third.
const (
	halfOfSlots, sixthOfSlots = hashslot.Count / 2, hashslot.Count / 6
	bitmapParts, daysInParts  = 64, 30
)

func reshardRows(s scale) []row {
	const name = "Moving a third of 3 M sign-in keys and of 30 days in 64 parts, "
	moving := func(name string, ours func([]clusterNode) error) row {
		take := func(server *server, _ *script) (sample, error) {
			if server.isBitloom() {
				return takeReshardTime(server, s, ours)
			}
			return takeReshardTime(server, s, reshardByCLI)
		}
		return row{name: name, work: once("PING"), measure: measure{quantity: duration, alone: true, take: take}, goal: atLeast(2), allCores: true, redisOnly: true}
	}
	return []row{moving(name+"by redis-cli on both", reshardByCLI), moving(name+"by CLUSTER MOVESLOTS against redis-cli", reshardByRanges)}
}

type clusterNode struct {
	*server
	id string
}

func (n clusterNode) ask(args ...string) (reply harness.Reply, err error) {
	err = n.withConn(func(conn *harness.Conn) error {
		reply, err = ask(conn, args...)
		return err
	})
	return reply, err
}

func reshardByCLI(nodes []clusterNode) error {
	output, err := exec.Command("redis-cli", "--cluster", "reshard", nodes[0].Addr, "--cluster-from", "all", "--cluster-to", nodes[2].id,
		"--cluster-slots", strconv.Itoa(2*sixthOfSlots), "--cluster-yes").CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w: %s", err, output[max(len(output)-500, 0):])
	}
	return nil
}

func reshardByRanges(nodes []clusterNode) error {
	for i, node := range nodes[:2] {
		if _, err := node.ask("CLUSTER", "MOVESLOTS", nodes[2].id, strconv.Itoa(i*halfOfSlots), strconv.Itoa(i*halfOfSlots+sixthOfSlots-1)); err != nil {
			return err
		}
	}
	return nil
}

// inSlots is a load of those commands whose keys are in the wanted slots.
func inSlots(wanted func(slot int) bool, count int, key func(int) label, op func(p *pen, key label)) load {
	var keys []label
	for i := range count {
		if k := key(i); wanted(hashslot.Of([]byte(k.prefix + strconv.Itoa(k.number) + k.suffix))) {
			keys = append(keys, k)
		}
	}
	return each(len(keys), func(p *pen) { op(p, keys[p.index]) })
}

func dayInPart(n int) label {
	return label{"login:{", n % bitmapParts, "}:" + strconv.Itoa(n/bitmapParts)}
}

// takeReshardTime times a move in a cluster of servers like s, and then reads what has moved.
func takeReshardTime(s *server, size scale, reshard func([]clusterNode) error) (got sample, err error) {
	users, days := size.of(3*million), bitmapParts*daysInParts
	err = s.clustered(2, func(nodes []clusterNode) error {
		for i, node := range nodes[:2] {
			own := func(slot int) bool { return slot/halfOfSlots == i }
			bitmaps := inSlots(own, days, dayInPart, func(p *pen, key label) {
				p.send("SET", key, p.noise(size.of(100*million)/bitmapParts/8, thirdSet))
			})
			bitmaps.depth = 1
			signIns := inSlots(own, users, signInKey, func(p *pen, key label) { p.send("SETBIT", key, p.IntN(31), 1) })
			if err := node.playAll("setup", encodeAll([]load{signIns, bitmaps})); err != nil {
				return err
			}
		}
		start := time.Now()
		if err := reshard(nodes); err != nil {
			return err
		}
		got.figure = time.Since(start).Seconds()
		moved := func(slot int) bool { return slot%halfOfSlots < sixthOfSlots }
		return errors.Join(nodes[0].playAll("what stayed", encodeAll([]load{once("DBSIZE")})), nodes[2].playAll("what moved", encodeAll([]load{
			once("DBSIZE"),
			inSlots(moved, users/10, signInKey, func(p *pen, key label) { p.send("GET", key) }),
			inSlots(moved, days, dayInPart, func(p *pen, key label) { p.send("BITCOUNT", key) }),
		})))
	})
	return got, err
}

// clustered calls use with three fresh primaries. The first owners of them share the slots. Their answers count as those of s.
func (s *server) clustered(owners int, use func([]clusterNode) error) (err error) {
	options := s.options
	options.Args = slices.Concat(options.Args, []string{"--cluster-enabled", "yes"})
	if s.isBitloom() {
		dir, err := os.MkdirTemp("", "bitloom-etcd-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		etcd, err := harness.StartEtcd(dir, 1)
		if err != nil {
			return err
		}
		defer etcd.Stop()
		options.Args = append(options.Args, "--cluster-etcd", etcd.URLs())
	}
	var nodes []clusterNode
	for i := range 3 {
		bus, portErr := harness.FreePort()
		own := options
		if !s.isBitloom() {
			own.Args = slices.Concat(options.Args, []string{"--cluster-port", bus})
		}
		process, startErr := harness.Start(own)
		if err := errors.Join(portErr, startErr); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, process.Stop()) }()
		nodes = append(nodes, clusterNode{server: &server{Process: process, result: s.result}})
		if err := nodes[i].join(nodes[0], i, owners, bus); err != nil {
			return err
		}
	}
	for _, node := range nodes {
		if err := await("the cluster", 10*time.Millisecond, func() (bool, error) {
			listed, err1 := node.ask("CLUSTER", "NODES")
			info, err2 := node.ask("CLUSTER", "INFO")
			return strings.Count(listed.Text, "master") == len(nodes) && strings.Contains(info.Text, "cluster_state:ok"), errors.Join(err1, err2)
		}); err != nil {
			return err
		}
	}
	return use(nodes)
}

func (n *clusterNode) join(first clusterNode, index, owners int, bus string) error {
	id, err := n.ask("CLUSTER", "MYID")
	if n.id = id.Text; err == nil && index < owners {
		_, err = n.ask("CLUSTER", "ADDSLOTSRANGE", strconv.Itoa(index*hashslot.Count/owners), strconv.Itoa((index+1)*hashslot.Count/owners-1))
	}
	if host, port, _ := net.SplitHostPort(n.Addr); err == nil && index > 0 {
		_, err = first.ask("CLUSTER", "MEET", host, port, bus)
	}
	return err
}
