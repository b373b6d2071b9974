package config

import (
	"cmp"
	"fmt"
	"os"
	"strings"
)

const emptyPasswordVariable = "ALLOW_EMPTY_PASSWORD"

// A variable is a value with the name under which it was found. An empty one is not set.
type variable struct{ name, value string }

// variables turns the environment of Bitnami's and Redis Stack's images into directives.
// It keeps its first error, which never repeats a value.
type variables struct {
	getenv     func(string) string
	directives []directive
	err        error
}

func (e *variables) translate() {
	e.access()
	e.network()
	e.persistence()
	e.replication()
	if module := e.getExactly("REDISBLOOM_ARGS"); module.value != "" {
		e.add(module, "loadmodule", append([]string{"redisbloom.so"}, strings.Fields(module.value)...)...)
	}
	if nodes := e.get("NODES"); nodes.value != "" {
		e.refuse(fmt.Errorf("%s: a cluster forms through etcd, not from a list of nodes; unset it, and see cluster-etcd", nodes.name))
	}
}

func (e *variables) access() {
	e.pass("PASSWORD", "requirepass")
	e.pass("ACLFILE", "aclfile")
	if empty := e.getExactly(emptyPasswordVariable); e.is(empty, true) {
		e.add(empty, "protected-mode", "no")
	}
	disabled := e.get("DISABLE_COMMANDS")
	for name := range strings.FieldsSeq(strings.ReplaceAll(disabled.value, ",", " ")) {
		e.add(disabled, "rename-command", strings.Trim(name, `"'`), "") // a compose file's list keeps quotes
	}
}

// network leaves REDIS_PORT alone. No image documents it, and clients and Kubernetes both set it.
func (e *variables) network() {
	const usualPort = "6379"
	if remote := e.get("ALLOW_REMOTE_CONNECTIONS"); e.is(remote, false) {
		e.add(remote, "bind", "127.0.0.1", "-::1")
	}
	port := e.pass("PORT_NUMBER", "port")
	enabled := e.get("TLS_ENABLED")
	if !e.is(enabled, true) {
		return
	}
	tlsPort := cmp.Or(e.get("TLS_PORT_NUMBER"), e.get("TLS_PORT"), variable{enabled.name, usualPort})
	e.add(tlsPort, "tls-port", tlsPort.value)
	if tlsPort.value == usualPort && cmp.Or(port.value, usualPort) == usualPort {
		e.add(enabled, "port", "0")
	}
	e.pass("TLS_CERT_FILE", "tls-cert-file")
	e.pass("TLS_KEY_FILE", "tls-key-file")
	e.pass("TLS_KEY_FILE_PASS", "tls-key-file-pass")
	e.pass("TLS_AUTH_CLIENTS", "tls-auth-clients")
	if e.pass("TLS_CA_FILE", "tls-ca-cert-file").value == "" {
		e.pass("TLS_CA_DIR", "tls-ca-cert-dir")
	}
}

func (e *variables) persistence() {
	if log := e.get("AOF_ENABLED"); log.value != "" {
		e.add(log, "appendonly", boolean{new(e.is(log, true))}.get())
	}
	if policy := e.get("RDB_POLICY"); policy.value != "" { // such as "900#1 300#10"
		e.add(policy, "save", strings.ReplaceAll(policy.value, "#", " "))
	} else if disabled := e.get("RDB_POLICY_DISABLED"); e.is(disabled, true) {
		e.add(disabled, "save", "")
	}
}

func (e *variables) replication() {
	mode := e.get("REPLICATION_MODE")
	switch strings.ToLower(mode.value) {
	case "":
		return
	case "master", "primary":
		e.pass("PASSWORD", "masterauth") // for when a failover makes it a replica
	case "slave", "replica":
		e.followPrimary(mode)
	default:
		e.refuse(fmt.Errorf("%s: must be master, primary, slave or replica", mode.name))
	}
	e.pass("MASTER_USER", "masteruser")
	e.pass("MASTER_PASSWORD", "masterauth")
	e.pass("REPLICA_IP", "replica-announce-ip")
	e.pass("REPLICA_PORT", "replica-announce-port")
	if enabled := e.get("TLS_ENABLED"); e.is(enabled, true) {
		e.add(enabled, "tls-replication", "yes")
	}
}

func (e *variables) followPrimary(mode variable) {
	host, port := e.get("MASTER_HOST"), e.get("MASTER_PORT_NUMBER")
	switch sentinel := e.get("SENTINEL_HOST"); {
	case sentinel.value != "":
		e.refuse(fmt.Errorf("%s: Bitloom does not ask Sentinel for its primary; unset it and set REDIS_MASTER_HOST", sentinel.name))
	case host.value == "":
		e.refuse(fmt.Errorf("%s: a replica needs REDIS_MASTER_HOST", mode.name))
	default:
		e.add(variable{name: strings.TrimSuffix(host.name+" and "+port.name, " and ")}, "replicaof", host.value, cmp.Or(port.value, "6379"))
	}
}

func (e *variables) refuse(err error) { e.err = cmp.Or(e.err, err) }

func (e *variables) add(source variable, name string, args ...string) {
	e.directives = append(e.directives, directive{source.name, name, args})
}

// pass gives a setting the value of a variable, if that is set.
func (e *variables) pass(suffix, setting string) variable {
	v := e.get(suffix)
	if v.value != "" {
		e.add(v, setting, v.value)
	}
	return v
}

// get reads a variable under Redis's name and Valkey's, which must agree if both are set.
func (e *variables) get(suffix string) (found variable) {
	for _, name := range []string{"REDIS_" + suffix, "VALKEY_" + suffix, "VALKEY_" + strings.Replace(suffix, "MASTER", "PRIMARY", 1)} {
		v := e.getExactly(name)
		if found = cmp.Or(found, v); v.value != "" && v.value != found.value {
			e.refuse(fmt.Errorf("%s and %s differ; unset one", found.name, v.name))
		}
	}
	return found
}

// getExactly reads a variable or, in its place, the file that its twin with "_FILE" names.
func (e *variables) getExactly(name string) variable {
	if path := e.getenv(name + "_FILE"); path != "" {
		text, err := readFile(path)
		text = strings.TrimRight(text, "\r\n")
		if err != nil {
			e.refuse(fmt.Errorf("%s_FILE: user %d must be able to read it: %w", name, os.Getuid(), err))
		} else if text == "" {
			e.refuse(fmt.Errorf("%s_FILE: %s is empty; fill it or unset the variable", name, path))
		}
		return variable{name + "_FILE", text}
	}
	value := e.getenv(name)
	// For a service called redis-replica, Kubernetes sets REDIS_REPLICA_PORT to a URL.
	if value == "" || strings.HasSuffix(name, "_PORT") && strings.Contains(value, "://") {
		return variable{}
	}
	return variable{name, value}
}

var truths = map[string]bool{"yes": true, "true": true, "1": true, "no": false, "false": false, "0": false}

// is reports whether a switch is set, and set to want.
func (e *variables) is(v variable, want bool) bool {
	got, valid := truths[strings.ToLower(v.value)]
	if !valid && v.value != "" {
		e.refuse(fmt.Errorf("%s: must be yes or no", v.name))
	}
	return valid && got == want
}
