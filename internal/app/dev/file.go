package dev

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/hamlet/hamlet/internal/platform/component"
)

// DefaultDir is where `hamlet dev` keeps its data, and where its clients look for it.
const DefaultDir = ".hamlet"

const (
	fileName = "dev.json"
	// pendingName holds the operator's secrets until the first start has finished, and then becomes dev.json.
	pendingName = "dev.pending.json"
)

// File is dev.json: the addresses and credentials of a running `hamlet dev`.
type File struct {
	URL         string                    `json:"url"`
	Email       string                    `json:"email"`
	Password    string                    `json:"password"`
	UserKey     string                    `json:"user_key"`
	Community   string                    `json:"community"`
	AgentKey    string                    `json:"agent_key"`
	DatabaseURL string                    `json:"database_url"`
	NATSURL     string                    `json:"nats_url"`
	GRPC        map[component.Name]string `json:"grpc"`
}

// ReadFile reads the dev.json in a data folder.
func ReadFile(dir string) (File, error) { return readFile(filepath.Join(dir, fileName)) }

func readFile(path string) (file File, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return file, err
	}
	if err := json.Unmarshal(content, &file); err != nil {
		return file, fmt.Errorf("read %s: %w", path, err)
	}
	return file, nil
}

// write renames the file into place, since scripts wait for it to appear.
func (f File) write(path string) error {
	content, err := json.MarshalIndent(f, "", "  ")
	if err != nil {
		return err
	}
	if err := os.WriteFile(path+".new", append(content, '\n'), 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}
