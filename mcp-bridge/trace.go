package mcpbridge

import (
	"net/http"

	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/telemetry"
)

// followGateway accepts the gateway's decision whether a trace is kept. The middleware accepts no caller's.
func followGateway(serviceTokens []string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if origin.IsServiceToken(r.Header.Get(origin.ServiceTokenHeader), serviceTokens) {
			r = r.WithContext(telemetry.Continue(r.Context(), r.Header.Get(telemetry.ParentHeader)))
		}
		next.ServeHTTP(w, r)
	})
}
