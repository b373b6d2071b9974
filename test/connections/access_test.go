package connections

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func TestAPasswordGuardsEverythingButLoggingIn(t *testing.T) {
	connect := start(t, "--requirepass", "sesame")
	c := connect()
	for _, line := range []string{"GET k", "PING", "MULTI", "SUBSCRIBE c", "MONITOR", "CLIENT ID", "SHUTDOWN", "HELLO 3"} {
		c.expect(line, "-NOAUTH…")
	}
	for _, line := range []string{"AUTH sesam", "AUTH sesame!", `AUTH "sesame\x00"`, "AUTH ''", "AUTH root sesame", "HELLO 3 AUTH default x"} {
		c.expect(line+"; GET k", "-WRONGPASS…", "-NOAUTH…")
	}
	c.expect("AUTH sesame; GET k; AUTH wrong; GET k; RESET; GET k", "OK", "nil", "-WRONGPASS…", "nil", "RESET", "-NOAUTH…")
	c.expect("HELLO 3 AUTH default sesame SETNAME me; CLIENT GETNAME", "%[server redis…", "me")

	c.expect("CONFIG SET requirepass other; PING", "OK", "PONG")
	connect().expect("AUTH sesame; AUTH default other", "-WRONGPASS…", "OK")
	c.expect("CONFIG SET requirepass ''; AUTH other", "OK", "-ERR AUTH <password> called without any password…")
	connect().expect("PING", "PONG")
}

func TestLargeFramesWaitForAuth(t *testing.T) {
	connect := start(t, "--requirepass", "sesame")
	for frame, reason := range map[string]string{"*11": "multibulk", "*1;$16385": "bulk"} {
		c := connect()
		c.expect("PING;"+frame, "-NOAUTH…", "-ERR Protocol error: unauthenticated "+reason+" length")
		c.closed()
	}

	c := connect()
	_, err := c.Write(harness.AppendCommand([]byte("AUTH sesame\r\n"), "ECHO", mebibyte))
	require.NoError(t, err)
	c.hears("OK", mebibyte)
}

func TestRenamedCommandsAnswerOnlyToTheirNewNames(t *testing.T) {
	c := start(t, "--rename-command", "FLUSHALL", "", "--rename-command", "config", "Knobs")()
	c.expect("FLUSHALL; CONFIG GET timeout; KNOBS get timeout", "-ERR unknown command…", "-ERR unknown command…", "[timeout 0]")
	c.expect("MULTI; knobs GET timeout; EXEC", "OK", "QUEUED", "[[timeout 0]]")
}

func TestPasswordsReachNoLogAndNoMonitor(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	connect := start(t, "--logfile", log, "--loglevel", "debug", "--slowlog-log-slower-than", "0", "--slowlog-max-len", "1000",
		"--requirepass", "sesame", "--masterauth", "sesame", "--rename-command", "auth", "login")
	monitor, c := connect("LOGIN sesame", "MONITOR"), connect("LOGIN sesame")
	for _, line := range []string{
		"LOGIN sesame", "login default sesame", "LOGIN sesame sesame sesame", "AUTH sesame",
		"HELLO 2 AUTH default sesame", "hello 2 setname me auth default sesame", "HELLO 2 AUTH sesame", "HELLO AUTH default sesame",
		"HELLO 2 default sesame", "HELLO sesame", "HELLO 2 AUTH default open sesame", "HELLO 2 SETNAME AUTH default sesame",
		"CONFIG SET requirepass sesame", "CONFIG SET timeout 0 MasterAuth sesame", "CONFIG SET primaryauth sesame",
		"CONFIG SET requirepass open sesame", "CONFIG SET timeout requirepass sesame", "CONFIG SET tls-key-file-pass sesame",
		"ACL SETUSER u on >sesame", "ACL SETUSER u <sesame x", "ACL SETUSER >sesame", "ACL DRYRUN default LOGIN sesame",
	} {
		c.do(line)
		c.expect("MULTI", "OK")
		c.do(line)
		c.do("EXEC")
	}
	c.expect("ECHO end", "end")

	var seen string
	for !strings.HasSuffix(seen, `"ECHO" "end"`) {
		seen += "\n" + monitor.receive().Text
	}
	slow := show(c.do("SLOWLOG GET -1"))
	logged, err := os.ReadFile(log)
	require.NoError(t, err)
	assert.Contains(t, seen, `"HELLO" "2" "AUTH" "(redacted)" "(redacted)"`)
	assert.Contains(t, slow, "[CONFIG SET timeout 0 MasterAuth (redacted)]")
	assert.Contains(t, string(logged), "Ready")
	assert.NotContains(t, seen+slow+string(logged)+c.do("INFO ALL").Text, "sesame")
}

func TestAUnixSocketServes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s")
	stale, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	require.NoError(t, err)
	stale.SetUnlinkOnClose(false)
	require.NoError(t, stale.Close())

	server := harness.Bitloom(t, "--unixsocket", path, "--unixsocketperm", "640")
	c := dial(t, "unix", path)
	assert.Subset(t, c.describe(c.id()), map[string]string{"addr": path + ":0", "flags": "U"})
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o640), info.Mode().Perm())

	require.NoError(t, server.Stop())
	_, err = os.Stat(path)
	assert.ErrorIs(t, err, os.ErrNotExist)
}

// A disguise is a loopback listener whose connections claim to come from elsewhere.
type disguise struct {
	net.Listener
	ip net.IP
}

type disguised struct {
	net.Conn
	ip net.IP
}

func (d disguise) Accept() (net.Conn, error) {
	conn, err := d.Listener.Accept()
	return disguised{conn, d.ip}, err
}

func (d disguised) RemoteAddr() net.Addr { return &net.TCPAddr{IP: d.ip, Port: 1} }

func TestProtectedModeServesOnlyTrustedAddresses(t *testing.T) {
	const loopback, private, public = 0, 1, 2
	addresses := map[string]int{
		"127.0.0.1": loopback, "::1": loopback,
		"10.0.0.1": private, "172.17.0.1": private, "::ffff:192.168.0.1": private, "fd00::1": private,
		"192.0.2.1": public, "172.32.0.1": public, "2001:db8::1": public,
	}
	for option, farthest := range map[string]int{
		"--timeout 0": loopback, "--trust-private-networks yes": private, "--protected-mode no": public, "--requirepass x": public,
		"--user default on >x +ping": public, "--user other on >x": loopback,
	} {
		for address, distance := range addresses {
			t.Run(option+"/"+address, func(t *testing.T) {
				c := embed(t, disguise{listen(t), net.ParseIP(address)}, option).connect()
				if distance <= farthest {
					c.expect("AUTH default x; PING", "OK", "PONG")
					return
				}
				c.expect("PING", "-DENIED Bitloom is running in protected mode…")
				c.closed()
			})
		}
	}
}
