package server

import (
	"context"
	"errors"
	"io"
	"net"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/bitloom/bitloom/internal/config"
)

const protectedModeError = "DENIED Bitloom is running in protected mode: it has no password, so it serves only " +
	"clients on the loopback interface. If this network can be trusted, restart it with '--protected-mode no', " +
	"or send 'CONFIG SET protected-mode no' from the machine that it runs on."

// listen opens every address of bind. One that starts with "-" may be unavailable.
func listen(ctx context.Context, settings *config.Settings) (listeners []net.Listener, err error) {
	if settings.Port == 0 {
		return nil, errors.New("port 0 leaves nothing to listen on")
	}
	for _, address := range settings.Bind {
		host, optional := strings.CutPrefix(address, "-")
		network := "tcp4"
		if strings.Contains(host, ":") {
			network = "tcp6"
		}
		host = strings.TrimSuffix(host, "*")
		listener, err := new(net.ListenConfig).Listen(ctx, network, net.JoinHostPort(host, strconv.Itoa(settings.Port)))
		if err == nil {
			listeners = append(listeners, listener)
		} else if !optional || errors.Is(err, syscall.EADDRINUSE) {
			for _, open := range listeners {
				_ = open.Close()
			}
			return nil, err
		}
	}
	if len(listeners) == 0 {
		return nil, errors.New("no address in bind is available")
	}
	return listeners, nil
}

func isLocal(address net.Addr) bool {
	tcp, ok := address.(*net.TCPAddr)
	return !ok || tcp.IP.IsLoopback()
}

// refuse tells a client why it is not served. Closing with its request unread would
// reset the connection and could lose the reason, so that is read for a moment.
func refuse(conn net.Conn, reason string) {
	_ = conn.SetDeadline(time.Now().Add(time.Second))
	_, _ = io.WriteString(conn, "-"+reason+"\r\n")
	_, _ = conn.Read(make([]byte, 4096))
}
