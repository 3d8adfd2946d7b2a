package web

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"
	"sync"
)

//go:embed static
var staticFiles embed.FS

// staticVersion changes with any static file, so that browsers can cache them forever.
var staticVersion = sync.OnceValue(func() string {
	sum := sha256.New()
	files, _ := fs.Glob(staticFiles, "static/*")
	for _, file := range files {
		content, _ := staticFiles.ReadFile(file)
		sum.Write(content)
	}
	return hex.EncodeToString(sum.Sum(nil)[:6])
})

func staticURL(name string) string { return "/static/" + name + "?v=" + staticVersion() }

func serveStatic() http.Handler {
	files := http.FileServerFS(staticFiles)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// During an upgrade, a new page's request may reach an old replica.
		if r.URL.Query().Get("v") == staticVersion() {
			w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
		}
		files.ServeHTTP(w, r)
	})
}
