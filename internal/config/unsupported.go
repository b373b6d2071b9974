package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	savePointsRule = "the save points decide whether a signal saves; use SHUTDOWN for anything else"
	goCiphers      = "Bitloom offers the cipher suites of Go's crypto/tls"
)

// unsupportedRows are the settings whose other values promise what Bitloom does not do.
var unsupportedRows = []row{
	only("shutdown-on-sigint", list, savePointsRule, "default", "now"),
	only("shutdown-on-sigterm", list, savePointsRule, "default", "now"),
	only("replica-read-only", 0, "a replica that took writes would diverge from its primary", "yes"),
	only("maxmemory-clients", 0, "Bitloom never evicts clients; use client-output-buffer-limit and client-query-buffer-limit", "0"),
	only("import-mode", 0, "Bitloom always expires keys", "no"),
	only("tls-auth-clients-user", 0, "a certificate names no user; log in with AUTH", "off"),
	only("tls-key-file-pass", secret, "Bitloom cannot read an encrypted key", ""),
	only("tls-expected-peer-name", 0, "a replica checks who signed its primary's certificate, not the name in it", ""),
	only("preload-file", immutable, "copy the snapshot or the log into dir, where Bitloom loads it", ""),
	only("tls-ciphers", 0, goCiphers, ""),
	only("tls-ciphersuites", 0, goCiphers, ""),
	only("unixsocketgroup", immutable, "the socket belongs to the process's group", ""),
	only("rdma-port", immutable, "Bitloom has no RDMA transport", "0"),
	only("daemonize", immutable, "Bitloom stays in the foreground; let a service manager run it", "no"),
	only("supervised", immutable, "Bitloom does not signal readiness; use Type=exec under systemd", "no", "auto"),
	only("syslog-enabled", immutable, "Bitloom logs to standard output or to logfile", "no"),
}

// only returns the row of a setting that takes just the given values, the default first.
func only(name string, t traits, reason string, values ...string) row {
	return row{name, values[0], t, func(s *Settings) field {
		return kept{limited{text{new(string)}, values, reason}, s, name, values[0]}
	}, reason}
}

var errUnsupported = errors.New("not supported")

type limited struct {
	text
	values []string
	reason string
}

func (f limited) takes() string { return `"` + strings.Join(f.values, `", "`) + `"` }

func (f limited) set(value string) error {
	if *f.p = strings.ToLower(value); !slices.Contains(f.values, *f.p) {
		return fmt.Errorf("values other than %s are %w: %s", f.takes(), errUnsupported, f.reason)
	}
	return nil
}
