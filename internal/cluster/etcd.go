package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/status"

	"github.com/bitloom/bitloom/internal/config"
)

const (
	dialTimeout = 3 * time.Second
	// rootPrefix is what the keys of every cluster start with.
	rootPrefix = "/bitloom/"
)

var (
	errNoEtcd   = errors.New("this node has no cluster-etcd, so it is a cluster of its own")
	errNotAsked = errors.New("etcd has not answered yet")
)

// An etcd is a node's connection to it, which is made at first use so that start-up never waits.
type etcd struct {
	config clientv3.Config
	prefix string
	// trouble is why the map could not be read or accepted the last time.
	trouble atomic.Pointer[error]
	// lastFailure has what gRPC said, which the client replaces with a bare "deadline exceeded".
	lastFailure atomic.Pointer[string]

	mu     sync.Mutex
	client *clientv3.Client
	// tokenless is for logging in, and is made before client. That would send its old token along, which
	// etcd 3.4 refuses once it has expired or etcd has restarted.
	tokenless *clientv3.Client
	closed    bool
	// stopWatch makes the node watch afresh.
	stopWatch atomic.Pointer[context.CancelFunc]
}

func newEtcd(s *config.Settings) (*etcd, error) {
	secure, err := s.EtcdTLSConfig()
	if err != nil {
		return nil, err
	}
	e := &etcd{prefix: rootPrefix + s.ClusterName + "/"}
	e.trouble.Store(&errNotAsked)
	// gRPC would wait up to two minutes between attempts, long after etcd has returned.
	retry := backoff.Config{BaseDelay: 100 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: time.Second}
	e.config = clientv3.Config{
		Endpoints: s.Etcd, TLS: secure, Username: s.EtcdUser, Password: s.EtcdPassword, Logger: zap.NewNop(),
		DialKeepAliveTime: 10 * time.Second, DialKeepAliveTimeout: dialTimeout,
		DialOptions: []grpc.DialOption{
			grpc.WithConnectParams(grpc.ConnectParams{Backoff: retry, MinConnectTimeout: dialTimeout}),
			grpc.WithChainUnaryInterceptor(e.intercept),
		},
	}
	if s.EtcdUser != "" { // the client logs in as it is made
		e.config.DialTimeout = dialTimeout
	}
	return e, nil
}

func (e *etcd) intercept(ctx context.Context, method string, request, reply any,
	conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption,
) error {
	if method == etcdserverpb.Auth_Authenticate_FullMethodName && e.tokenless != nil {
		conn = e.tokenless.ActiveConnection()
	}
	err := invoke(ctx, method, request, reply, conn, options...)
	e.lastFailure.Store(new(status.Convert(err).Message()))
	return err
}

// explain says why a request has failed.
func (e *etcd) explain(err error) error {
	where := strings.Join(e.config.Endpoints, ",")
	if !errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("etcd at %s: %w", where, err)
	}
	if last := e.lastFailure.Load(); last != nil {
		if _, cause, found := strings.Cut(*last, "balancer error: "); found {
			return fmt.Errorf("cannot reach etcd at %s: %s", where, cause)
		}
	}
	return fmt.Errorf("etcd at %s does not answer: it is cut off, has no quorum, or is not etcd", where)
}

// Etcd returns the client. Its keys should start with Prefix.
func (n *Node) Etcd() (*clientv3.Client, error) {
	e := n.etcd
	if e == nil {
		return nil, errNoEtcd
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return nil, errors.New("the server is shutting down")
	}
	if e.tokenless == nil && e.config.Username != "" {
		config := e.config
		config.Username, config.Password, config.DialTimeout = "", "", 0
		tokenless, err := clientv3.New(config)
		if err != nil {
			return nil, e.explain(err)
		}
		e.tokenless = tokenless
	}
	if e.client == nil {
		client, err := clientv3.New(e.config)
		if err != nil {
			return nil, e.explain(err)
		}
		e.client = client
	}
	return e.client, nil
}

// Prefix returns what the cluster's keys in etcd start with.
func (n *Node) Prefix() string { return n.etcd.prefix }

// MapKey returns the key that holds the map.
func (n *Node) MapKey() string { return n.etcd.prefix + "map" }

func (e *etcd) close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.closed = true
	for _, client := range []*clientv3.Client{e.client, e.tokenless} {
		if client != nil {
			_ = client.Close()
		}
	}
}

// Trouble returns why the node could not read or accept etcd's map when it last tried, or nil.
func (n *Node) Trouble() error {
	if n.etcd != nil {
		if trouble := n.etcd.trouble.Load(); trouble != nil {
			return *trouble
		}
	}
	return nil
}

// setTrouble logs a cause only when it changes.
func (n *Node) setTrouble(err error) {
	before := n.Trouble()
	n.etcd.trouble.Store(&err)
	switch {
	case err != nil && (before == nil || before.Error() != err.Error()):
		n.Log.Error("The cluster's map cannot be read or changed", "cause", err)
	case err == nil && before != nil && !errors.Is(before, errNotAsked):
		n.Log.Info("In touch with etcd again")
		if stop := n.etcd.stopWatch.Load(); stop != nil { // it may wait for a revision that a restored etcd lacks
			(*stop)()
		}
	}
}
