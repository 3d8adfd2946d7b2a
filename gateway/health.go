package gateway

import (
	"fmt"
	"net/http"
)

// withHealth answers a load balancer's checks. It asks no other component, so that one outage does not spread.
// It goes outside the middleware, so that checks make no traces, and a drain does not count as failed requests.
func withHealth(draining <-chan struct{}, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/healthz" || r.Method != http.MethodGet && r.Method != http.MethodHead {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Cache-Control", "no-store")
		select {
		case <-draining:
			http.Error(w, "draining", http.StatusServiceUnavailable)
		default:
			fmt.Fprintln(w, "serving")
		}
	})
}
