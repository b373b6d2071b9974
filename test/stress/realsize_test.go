//go:build linux

package stress

import (
	"bytes"
	"encoding/binary"
	"flag"
	"fmt"
	"io"
	"math/bits"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

var realSize = flag.Bool("real-size", false, "load 120 million users for 30 days, 10 million sign-in keys and 100 million filter items")

const days, batch = 30, 1000

// A site is data that can be worked out again instead of being kept.
type site struct {
	users, signIns, items int
	falsePositives        int // as first seen
}

func TestTheRealSizeGivesTheSameAnswersAfterEveryKindOfRestart(t *testing.T) {
	t.Parallel()
	data, dir := &site{users: 120_000, signIns: 2000, items: 20_000}, t.TempDir()
	if *realSize {
		data = &site{users: 120e6, signIns: 10e6, items: 100e6}
	}
	s := start(t, dir)
	step := func(name string, do func()) {
		began := time.Now()
		do()
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.Pid()))
		require.NoError(t, err)
		t.Logf("%-28s %6.1f s, data %4d MiB, resident %4d MiB, peak %s, CPU since its start %.5s + %.5s s",
			name, time.Since(began).Seconds(), s.InfoInt("used_memory_dataset")/mib, s.resident()/mib,
			regexp.MustCompile(`VmHWM:\s*(.*)`).FindSubmatch(status)[1],
			s.Info("used_cpu_user"), s.Info("used_cpu_sys"))
	}
	restart := func(name string) {
		step(name, func() { s = start(t, dir) })
		step("check", func() { data.check(s) })
	}
	step("write the days", func() { data.writeDays(s) })
	step("write the sign-ins", func() { data.writeSignIns(s) })
	step("fill the filter", func() { data.fillFilter(s) })
	step("check", func() { data.check(s) })

	s.Do("BGREWRITEAOF") // refused if one is under way, which serves as well
	s.end(os.Kill)
	restart("start after SIGKILL")

	began := time.Now()
	require.NoError(t, s.Stop())
	t.Logf("%-28s %6.1f s", "stop on SIGTERM", time.Since(began).Seconds())
	restart("start after SIGTERM")

	s.end(os.Kill)
	require.NoError(t, os.RemoveAll(filepath.Join(dir, "appendonlydir")))
	restart("start from the snapshot")
}

// day returns who was active: a quarter of the users.
func (d *site) day(n int) []byte {
	// The seed is fixed, so that the sizes that the test reports can be compared between runs.
	random, active := rand.NewPCG(1, uint64(n)), make([]byte, 0, d.users/8)
	for range d.users / 64 {
		some := random.Uint64()
		active = binary.LittleEndian.AppendUint64(active, some&random.Uint64())
	}
	return active
}

func dayKey(n int) string { return "active:" + strconv.Itoa(n) }

func (d *site) writeDays(s *server) {
	for n := range days {
		require.NoError(s.t, s.Do("SET", dayKey(n), string(d.day(n))).Err())
	}
}

func signIn(user int) (key, month string) {
	return "sign:" + strconv.Itoa(10_000_000+user) + ":202701", strconv.Itoa(user * 2654435761 % (1 << 31))
}

func (d *site) writeSignIns(s *server) {
	exchangeAll(s, d.signIns, func(request, want []byte, user int) ([]byte, []byte) {
		key, month := signIn(user)
		return harness.AppendCommand(request, "BITFIELD", key, "SET", "u31", "0", month), append(want, "*1\r\n:0\r\n"...)
	})
}

// exchangeAll compares bytes, since parsing so many replies would take longer than making them.
func exchangeAll(s *server, count int, add func(request, want []byte, i int) ([]byte, []byte)) {
	var request, want []byte
	for i := range count {
		if request, want = add(request, want, i); (i+1)%batch == 0 {
			require.Equal(s.t, string(want), string(exchange(s, request, len(want))))
			request, want = request[:0], want[:0]
		}
	}
}

func exchange(s *server, request []byte, replyLength int) []byte {
	_, err := s.Conn.Write(request)
	require.NoError(s.t, err)
	reply := make([]byte, replyLength)
	_, err = io.ReadFull(s.Conn, reply)
	require.NoError(s.t, err)
	return reply
}

// askFilter sends count items, and returns how many were answered with 1.
func askFilter(s *server, command string, first, count int) (ones int) {
	head := fmt.Appendf(nil, "*%d\r\n$%d\r\n%s\r\n$4\r\nseen\r\n", batch+2, len(command), command)
	for ; count > 0; first, count = first+batch, count-batch {
		request := head
		for item := range batch {
			request = append(strconv.AppendInt(append(request, "$10\r\n"...), int64(1e9+first+item), 10), "\r\n"...)
		}
		reply := exchange(s, request, len("*1000\r\n")+batch*len(":1\r\n"))
		ones += bytes.Count(reply, []byte(":1"))
		head = request[:len(head)]
	}
	return ones
}

func (d *site) fillFilter(s *server) {
	s.must(fmt.Sprint("BF.RESERVE seen 0.01 ", d.items, " NONSCALING"))
	added := askFilter(s, "BF.MADD", 0, d.items)
	assert.InEpsilon(s.t, d.items, added, 0.01)
	assert.Equal(s.t, strconv.Itoa(added), s.must("BF.CARD seen").Text)
}

// check reads back every bit, key and item.
func (d *site) check(s *server) {
	assert.Equal(s.t, days+d.signIns+1, number(s, "DBSIZE"))
	d.checkDays(s)
	exchangeAll(s, d.signIns, func(request, want []byte, user int) ([]byte, []byte) {
		key, month := signIn(user)
		return harness.AppendCommand(request, "BITFIELD_RO", key, "GET", "u31", "0"), append(want, "*1\r\n:"+month+"\r\n"...)
	})
	assert.Equal(s.t, d.items, askFilter(s, "BF.MEXISTS", 0, d.items))

	strangers := min(d.items, 1e6)
	mistaken := askFilter(s, "BF.MEXISTS", d.items, strangers)
	if d.falsePositives == 0 {
		d.falsePositives = mistaken
		s.t.Logf("%d false positives in %d", mistaken, strangers)
	}
	assert.Equal(s.t, d.falsePositives, mistaken)
	assert.InEpsilon(s.t, strangers/100, mistaken, 0.25)
}

func (d *site) checkDays(s *server) {
	var keys []string
	month := make([]byte, d.users/8)
	for n := range days {
		active := d.day(n)
		for i, b := range active {
			month[i] |= b
		}
		keys = append(keys, dayKey(n))
		assert.Zero(s.t, strings.Compare(string(active), s.Do("GET", dayKey(n)).Text), dayKey(n))
		assert.Equal(s.t, population(active), number(s, "BITCOUNT "+dayKey(n)))
	}
	s.must("BITOP OR month " + strings.Join(keys, " "))
	assert.Equal(s.t, population(month), number(s, "BITCOUNT month"))
	s.must("DEL month")
}

func population(bitmap []byte) (count int) {
	for _, b := range bitmap {
		count += bits.OnesCount8(b)
	}
	return count
}
