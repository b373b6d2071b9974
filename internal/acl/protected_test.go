package acl

import (
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPrivateAddressesIncludeThoseOfPods(t *testing.T) {
	for address, private := range map[string]bool{
		"10.0.0.1": true, "::ffff:192.168.0.1": true, "fd00::1": true,
		"100.64.0.0": true, "100.127.255.255": true, "::ffff:100.96.1.2": true,
		"100.63.255.255": false, "100.128.0.0": false, "203.0.113.1": false, "2001:db8::1": false,
	} {
		assert.Equal(t, private, isPrivate(netip.MustParseAddr(address)), address)
	}
}
