package ops

import (
	"net/http"
	"net/http/pprof"
)

// WithProfiles adds Go's profiles under /debug/pprof/.
func WithProfiles(next http.Handler) http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /debug/pprof/", pprof.Index)
	routes.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	routes.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	routes.Handle("/", next)
	return routes
}
