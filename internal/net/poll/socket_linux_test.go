package poll

import (
	"io"
	"net"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestADetachedSocketIsPolledOnceSomebodyWaitsOnIt(t *testing.T) {
	client, accepted := newFixture(t).pair()
	defer accepted.Close()
	assert.Equal(t, client.LocalAddr().String(), accepted.RemoteAddr().String())
	assert.Nil(t, accepted.(*socket).file)

	require.NoError(t, accepted.SetReadDeadline(time.Now().Add(time.Millisecond)))
	_, err := accepted.Read(make([]byte, 1))
	require.ErrorIs(t, err, os.ErrDeadlineExceeded)
	require.NoError(t, accepted.SetDeadline(time.Time{}))
	go func() { _, _ = io.Copy(accepted, accepted) }()
	assertEchoes(t, client, []byte("hello"))
}

func TestADetachedSocketStaysOpenWhileItIsUsedBare(t *testing.T) {
	client, accepted := newFixture(t).pair()
	raw := DescriptorOf(accepted)
	require.NoError(t, raw.Control(func(fd uintptr) {
		go accepted.Close()
		assert.Eventually(t, func() bool { return raw.Control(func(uintptr) {}) != nil }, 10*time.Second, time.Millisecond)
		_, _ = syscall.Write(int(fd), []byte("last"))
	}))
	got, err := io.ReadAll(client)
	require.NoError(t, err)
	assert.Equal(t, "last", string(got))

	_, err = accepted.Write([]byte("more"))
	require.Error(t, err)
	assert.ErrorIs(t, raw.Control(nil), net.ErrClosed)
}
