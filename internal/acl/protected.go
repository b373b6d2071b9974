package acl

import (
	"fmt"
	"net"
	"net/netip"

	"github.com/bitloom/bitloom/internal/config"
)

const protectedModeError = "DENIED Bitloom is running in protected mode: it has no password, so it serves only " +
	"clients on the loopback interface%s. Set one with '--requirepass' or, if this network can be trusted, " +
	"restart it with '--protected-mode no'."

// sharedAddresses is the range of RFC 6598, from which many Kubernetes clusters number their pods.
var sharedAddresses = netip.MustParsePrefix("100.64.0.0/10")

func isPrivate(address netip.Addr) bool {
	return address.IsPrivate() || sharedAddresses.Contains(address.Unmap())
}

// IsLocal reports whether a client is on the loopback interface or a Unix socket.
func IsLocal(address net.Addr) bool {
	tcp, ok := address.(*net.TCPAddr)
	return !ok || tcp.IP.IsLoopback()
}

// Denial returns why protected mode does not serve an address, or "" if it does.
func (u *Users) Denial(settings *config.Settings, address net.Addr) string {
	switch {
	case !settings.ProtectedMode || !u.Passwordless() || IsLocal(address):
		return ""
	case !settings.TrustPrivateNetworks:
		return fmt.Sprintf(protectedModeError, "")
	case isPrivate(address.(*net.TCPAddr).AddrPort().Addr()):
		return ""
	}
	return fmt.Sprintf(protectedModeError, " and on private networks")
}
