package dashboard

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"strings"
)

const contentPolicy = "default-src 'none'; style-src 'unsafe-inline'; script-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// guard lets in those who have the password. If there is none, it lets in only requests that name this machine:
// another site's page can reach loopback by pointing its own name there, but its requests then carry that name.
func guard(next http.Handler, password string) http.Handler {
	want := sha256.Sum256([]byte(password))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		_, offered, _ := r.BasicAuth()
		got := sha256.Sum256([]byte(offered))
		switch {
		case password == "" && !isLoopback(r.Host):
			http.Error(w, "Without a password, the dashboard answers only to localhost and loopback addresses.", http.StatusForbidden)
		case password != "" && subtle.ConstantTimeCompare(got[:], want[:]) != 1:
			w.Header().Set("WWW-Authenticate", `Basic realm="Bitloom", charset="UTF-8"`)
			http.Error(w, "The dashboard needs its password, with any user name.", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func isLoopback(hostAndPort string) bool {
	host := (&url.URL{Host: hostAndPort}).Hostname()
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
