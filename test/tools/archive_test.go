package tools

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func filesIn(t *testing.T, dir string) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dir, "*"))
	require.NoError(t, err)
	return files
}

func noise(seed byte, length int) string {
	data := make([]byte, length)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return string(data)
}

func (d desk) keys() []string { return d.must("KEYS", "*").Texts() }

// meddling returns a desk whose subcommands go through a proxy. That calls meddle once, just before it
// passes on the first request that has the word.
func (d desk) meddling(word string, meddle func()) desk {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(d.t, err)
	var once sync.Once
	var relays sync.WaitGroup
	d.t.Cleanup(func() { listener.Close(); relays.Wait() })
	relay := func(client net.Conn, addr string) {
		defer client.Close()
		server, err := net.Dial("tcp", addr)
		if err != nil {
			return
		}
		defer server.Close()
		relays.Go(func() { _, _ = io.Copy(client, server) })
		for buffer := make([]byte, 1<<20); ; {
			n, err := client.Read(buffer)
			if err != nil {
				return
			}
			if bytes.Contains(bytes.ToUpper(buffer[:n]), []byte(word)) {
				once.Do(meddle)
			}
			_, _ = server.Write(buffer[:n])
		}
	}
	relays.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			relays.Go(func() { relay(client, d.addr) })
		}
	})
	return desk{d.Client, d.t, listener.Addr().String()}
}

func TestRestoreBringsBackTheSameBytesAndExpiry(t *testing.T) {
	d, dir := newDesk(t), filepath.Join(t.TempDir(), "new", "dir")
	for key, value := range map[string]string{
		"dense": noise(1, 300_000), "empty": "", "zeros": strings.Repeat("\x00", 600_000), "one block": strings.Repeat("\x00", 256<<10-1) + "\x01",
		"../a/b": "1", "../a:b": "2", "\xff\x00\n": "3", "": "4", "DENSE": "5", strings.Repeat("long", 500): "6",
	} {
		d.must("SET", key, value)
	}
	d.must("SETBIT", "sparse", "7", "1")
	d.must("SETBIT", "sparse", "100000000", "1")
	d.must("SETBIT", "sparse", "130000000", "0")
	d.must("PEXPIREAT", "sparse", "99999999999123")
	d.must("HSET", "hash", "field", "value")
	before := d.Contents()

	d.succeeds("archive", "--match", "*", "--to", dir, "--delete")
	assert.Equal(t, []string{"hash"}, d.keys())
	assert.Len(t, filesIn(t, dir), 11)
	d.succeeds("restore", dir)
	assert.Equal(t, before, d.Contents())
	assert.Equal(t, ":99999999999123\r\n", d.must("PEXPIRETIME", "sparse").Raw)
	assert.Equal(t, ":-1\r\n", d.must("PEXPIRETIME", "dense").Raw)
}

func TestAnEarlierArchiveIsReusedButNeverReplaced(t *testing.T) {
	d, dir := newDesk(t), t.TempDir()
	d.must("MSET", "changes", "old", "stays", "same")
	d.succeeds("archive", "--match", "*", "--to", dir)
	d.must("SET", "changes", "new")
	d.fails("another version", "archive", "--match", "*", "--to", dir, "--delete")
	assert.Equal(t, []string{"changes"}, d.keys())

	d.fails("--replace overwrites it", "restore", dir)
	assert.Equal(t, []string{"new", "same"}, d.must("MGET", "changes", "stays").Texts())
	d.succeeds("restore", dir, "--replace")
	assert.Equal(t, []string{"old", "same"}, d.must("MGET", "changes", "stays").Texts())
}

func TestAKeyThatChangesMeanwhileIsNotDeleted(t *testing.T) {
	const firstBlock = "\r\n262143\r\n"
	for moment, files := range map[string]int{firstBlock: 0, "UNLINK": 1} {
		d, dir := newDesk(t), t.TempDir()
		d.must("SET", "day", "old")
		d.meddling(moment, func() { d.Do("SET", "day", "new") }).fails("it changed", "archive", "--match", "day", "--to", dir, "--delete")
		assert.Equal(t, "new", d.must("GET", "day").Text)
		assert.Len(t, filesIn(t, dir), files)
	}
}

func TestADamagedFileNeitherRestoresNorLetsItsKeyBeDeleted(t *testing.T) {
	d, dir := newDesk(t), t.TempDir()
	d.must("SET", "day", noise(2, 20_000))
	before := d.Contents()
	d.succeeds("archive", "--match", "day", "--to", dir)
	path := filesIn(t, dir)[0]
	whole, err := os.ReadFile(path)
	require.NoError(t, err)
	flipped := bytes.Clone(whole)
	flipped[len(whole)/2] ^= 1
	for _, damaged := range [][]byte{nil, whole[:len(whole)/2], flipped, bytes.Replace(whole, []byte(`"length":20000`), []byte(`"length":20001`), 1)} {
		require.NoError(t, os.WriteFile(path, damaged, 0o600))
		d.fails(path, "archive", "--match", "day", "--to", dir, "--delete")
		d.fails("damaged", "restore", path, "--replace")
		assert.Equal(t, before, d.Contents())
	}
}

func TestADisturbedRestorePublishesNothing(t *testing.T) {
	d, dir := newDesk(t), t.TempDir()
	d.must("SETBIT", "day", "1", "1")
	d.must("SETBIT", "day", "4000000", "1")
	d.succeeds("archive", "--match", "day", "--to", dir, "--delete")

	const secondBlock = "\r\n262144\r\n"
	d.meddling(secondBlock, func() { d.Do("FLUSHALL") }).fails("evicted or deleted", "restore", dir)
	assert.Empty(t, d.keys())
	d.meddling("RENAME", func() { d.Do("SET", "day", "theirs") }).fails("changed while", "restore", dir)
	assert.Equal(t, []string{"day"}, d.keys())
	assert.Equal(t, "theirs", d.must("GET", "day").Text)
}

func TestAKeyPastItsExpiryComesBackOnlyIfAskedFor(t *testing.T) {
	d, dir := newDesk(t), t.TempDir()
	d.must("SET", "day", "x", "PXAT", "9000000000000")
	d.succeeds("archive", "--match", "day", "--to", dir, "--delete")
	path := filesIn(t, dir)[0]
	file, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, bytes.Replace(file, []byte("9000000000000"), []byte("1000000000000"), 1), 0o600))

	d.fails("--persist restores it", "restore", dir)
	d.succeeds("restore", dir, "--persist")
	assert.Equal(t, ":-1\r\n", d.must("PTTL", "day").Raw)
}
