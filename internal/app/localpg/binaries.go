package localpg

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// ErrNotInstalled says how to get the server's programs.
var ErrNotInstalled = errors.New(`PostgreSQL's server programs (initdb and postgres, version 15 or later) are not installed:
  Debian, Ubuntu:  sudo apt-get install postgresql
  Fedora:          sudo dnf install postgresql-server
  macOS:           brew install postgresql@17
Or use a server that you already have: hamlet dev --database-url URL`)

// Package managers keep each version in a folder of its own, off the PATH.
var installPatterns = []string{
	"/usr/lib/postgresql/*/bin/initdb",
	"/usr/pgsql-*/bin/initdb",
	"/opt/homebrew/opt/postgresql@*/bin/initdb",
	"/usr/local/opt/postgresql@*/bin/initdb",
}

// BinDir finds the folder with initdb and postgres: the one on the PATH, or else the newest installed.
func BinDir() (string, error) {
	dirs := installedBinDirs()
	if len(dirs) == 0 {
		return "", ErrNotInstalled
	}
	return dirs[0], nil
}

// binDirFor prefers the version that made a data folder, since no other can open it.
func binDirFor(dataDir string) (string, error) {
	if version, err := os.ReadFile(filepath.Join(dataDir, "PG_VERSION")); err == nil {
		for _, dir := range installedBinDirs() {
			if strings.HasSuffix(filepath.Dir(dir), strings.TrimSpace(string(version))) {
				return dir, nil
			}
		}
	}
	return BinDir()
}

func installedBinDirs() (dirs []string) {
	if onPath, err := exec.LookPath("initdb"); err == nil {
		if resolved, err := filepath.EvalSymlinks(onPath); err == nil {
			dirs = append(dirs, filepath.Dir(resolved))
		}
	}
	for _, pattern := range installPatterns {
		matches, _ := filepath.Glob(pattern)
		for _, initdb := range slices.Backward(matches) {
			dirs = append(dirs, filepath.Dir(initdb))
		}
	}
	return dirs
}
