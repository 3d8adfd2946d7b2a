package mcpbridge

import (
	_ "embed"
	"net/http"
)

//go:embed SKILL.md
var skill []byte

// serveSkill serves a file in the Agent Skills format, which teaches a coding agent when to use the tools.
func serveSkill(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/markdown; charset=utf-8")
	_, _ = w.Write(skill)
}
