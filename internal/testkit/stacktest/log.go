package stacktest

import (
	"slices"
	"strings"
	"sync"
)

// Log collects log lines from many goroutines.
type Log struct {
	mutex sync.Mutex
	text  strings.Builder
}

func (l *Log) Write(line []byte) (int, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.text.Write(line)
}

func (l *Log) String() string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.text.String()
}

// tail returns the last lines that are not at the level INFO.
func (l *Log) tail() string {
	const maxLines = 15
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(l.String())), func(line string) bool {
		return strings.Contains(line, `"level":"INFO"`)
	})
	return strings.Join(lines[max(0, len(lines)-maxLines):], "")
}
