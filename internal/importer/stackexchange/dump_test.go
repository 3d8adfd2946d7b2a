package stackexchange_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/hamlet/hamlet/internal/importer"
	"github.com/hamlet/hamlet/internal/importer/stackexchange"
)

const sample = "testdata/qa"

// files are a dump's, by name.
type files map[string]string

func sampleFiles(t *testing.T) files {
	t.Helper()
	dump := files{}
	for _, name := range []string{"Posts.xml", "Comments.xml", "Users.xml"} {
		content, err := os.ReadFile(filepath.Join(sample, name))
		require.NoError(t, err)
		dump[name] = string(content)
	}
	return dump
}

func (f files) save(t *testing.T) (folder string) {
	t.Helper()
	folder = t.TempDir()
	for name, content := range f {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	return folder
}

// read returns the source's name, and then its items.
func read(path string) (lines []string, err error) {
	dump, err := stackexchange.Open(path, stackexchange.Options{})
	if err != nil {
		return nil, err
	}
	lines = []string{dump.Describe().Name}
	err = dump.Read(io.Discard, func(item importer.Item) error {
		lines = append(lines, fmt.Sprint(item.Noun, item.Label, item.Record, item.Problem))
		return nil
	})
	return lines, err
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	want, err := read(sample)
	require.NoError(t, err)
	require.Equal(t, "stackexchange-e792ccd795e8974b", want[0], "a changed name would import every dump a second time")

	utf16 := func(text string) string {
		encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.Replace(text, "utf-8", "utf-16", 1))
		require.NoError(t, err)
		return encoded
	}
	for name, change := range map[string]func(name, text string) (string, string){
		"BOM":        func(name, text string) (string, string) { return name, "\ufeff" + text },
		"CRLF":       func(name, text string) (string, string) { return name, strings.ReplaceAll(text, "\n", "\r\n") },
		"one line":   func(name, text string) (string, string) { return name, strings.ReplaceAll(text, "\n", "") },
		"upper case": func(name, text string) (string, string) { return strings.ToUpper(name), text },
		"UTF-16":     func(name, text string) (string, string) { return name, utf16(text) },
		"a notice": func(name, text string) (string, string) {
			return name, strings.Replace(text, "?>", `?><!-- <row Id="6" /> -->`, 1)
		},
	} {
		changed := files{}
		for name, text := range sampleFiles(t) {
			name, text = change(name, text)
			changed[name] = text
		}
		got, err := read(changed.save(t))
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}

	got, err := read(filepath.Join(sample, "Posts.xml"))
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestEveryCutIsFoundAndPlaced(t *testing.T) {
	t.Parallel()
	posts := strings.TrimSpace(sampleFiles(t)["Posts.xml"])
	path := filepath.Join(t.TempDir(), "Posts.xml")
	for length := range len(posts) {
		require.NoError(t, os.WriteFile(path, []byte(posts[:length]), 0o600))
		_, err := read(path)
		require.ErrorContains(t, err, path, "cut at %d", length)
		require.ErrorContains(t, err, fmt.Sprintf("line %d", 1+strings.Count(posts[:length], "\n")), "cut at %d", length)
	}
}

func TestWhatIsNoDumpIsRefused(t *testing.T) {
	t.Parallel()
	for want, dump := range map[string]files{
		"has no Posts.xml":                    {"Users.xml": "<users/>"},
		"keep one":                            {"Posts.xml": "<posts/>", "posts.xml": "<posts/>"},
		"has no question":                     {"Posts.xml": "<posts/>"},
		"expected <posts>, and found <users>": {"Posts.xml": "<users/>"},
		"expected the XML of an unpacked":     {"Posts.xml": "7z\xbc\xaf\x27\x1c\x00"},
	} {
		_, err := stackexchange.Open(dump.save(t), stackexchange.Options{})
		assert.ErrorContains(t, err, want)
	}
}

func TestAnUnknownSiteIsWarnedOf(t *testing.T) {
	t.Parallel()
	warning := func(site string) string {
		dump, err := stackexchange.Open(sample, stackexchange.Options{Site: site})
		require.NoError(t, err)
		return dump.Describe().Warning
	}
	assert.Regexp(t, "no link to their source.*--site", warning(""))
	assert.Empty(t, warning("ai.stackexchange.com"))
}
