package server

import (
	"context"
	"io"
	"net"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/base/sched"
	"github.com/bitloom/bitloom/internal/net/transport"
)

// The clients are on pipes, so that time is simulated and a busy machine changes nothing.
func TestTimeoutClosesOnlyClientsThatDoNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := loadedServer(t, "--timeout", "10")
		ctx, stop := context.WithCancel(t.Context())
		var running sync.WaitGroup
		defer running.Wait()
		defer stop()
		running.Go(func() { sched.Every(ctx, tick, s.checkClients) })

		connect := func(name, commands string) net.Conn {
			near, far := net.Pipe()
			c, _ := s.admit(ctx, far)
			running.Go(c.serve)
			_, err := io.WriteString(near, "CLIENT SETNAME "+name+"\r\n"+commands+"\r\n")
			require.NoError(t, err)
			synctest.Wait()
			return near
		}
		listen := func(name, commands string) {
			conn := connect(name, commands)
			context.AfterFunc(ctx, func() { conn.Close() })
			running.Go(func() { _, _ = io.Copy(io.Discard, conn) })
		}
		connectedAfter := func(conn net.Conn, seconds int) (names []string) {
			for range seconds {
				time.Sleep(time.Second)
				_, err := io.CopyN(io.Discard, conn, transport.DrainSize)
				require.NoError(t, err)
			}
			synctest.Wait()
			for _, c := range s.allClients() {
				names = append(names, c.published().Name)
			}
			return names
		}

		listen("idle", "SETRANGE long 8000000 x")
		connect("deaf", "GET long\r\nQUIT")
		slow := connect("slow", "GET long")
		listen("subscriber", "SUBSCRIBE c")
		listen("blocked", "BLPOP jobs 0")
		listen("paused", "CLIENT PAUSE 60000 WRITE\r\nDEL long")
		listen("monitor", "MONITOR")

		spared := []string{"slow", "subscriber", "blocked", "paused", "monitor"}
		assert.Equal(t, append([]string{"idle", "deaf"}, spared...), connectedAfter(slow, 10))
		assert.Equal(t, spared, connectedAfter(slow, 15))
	})
}
