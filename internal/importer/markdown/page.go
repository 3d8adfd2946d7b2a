package markdown

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"github.com/hamlet/hamlet/internal/api/input"
	"github.com/hamlet/hamlet/internal/importer/dialects"
)

const (
	// Far more than the longest article takes in any encoding.
	maxFileBytes = 1 << 20
)

var (
	lineEnds   = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	blankStart = regexp.MustCompile(`\A\s*\n`)
)

var errNoText = errors.New("has no text")

// page is a file as plain markdown, without its front matter.
type page struct {
	title, body string
	unconverted []string
}

func (f *Folder) readPage(of file, progress io.Writer) (p page, _ error) {
	text, err := readText(f.dir, of.path, progress)
	if err != nil {
		return page{}, err
	}
	declared, body, err := splitFrontMatter(trimBlankLines(text))
	if err != nil {
		return page{}, err
	}
	for _, definition := range f.definitions {
		if strings.Contains(body, definition[1]) {
			body += "\n" + strings.TrimSpace(definition[0])
		}
	}
	p.body, p.unconverted = dialects.Convert(site{f}, of.path, body)
	if input.IsBlank(p.body) {
		return page{}, errNoText
	}
	p.title, p.body = takeTitle(declared["title"], trimBlankLines(p.body), of.path)
	return p, nil
}

// frontMatter is empty if the file cannot be read.
func (f *Folder) frontMatter(name string) fields {
	text, _ := readText(f.dir, name, io.Discard)
	found, _, _ := splitFrontMatter(trimBlankLines(text))
	return found
}

// readText follows no link out of the folder, which could publish any file on the machine.
func readText(dir, name string, progress io.Writer) (string, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	switch info, err := root.Stat(name); {
	case err != nil:
		return "", fmt.Errorf("cannot be read, or is a link out of the folder: %w", errors.Unwrap(err))
	case !info.Mode().IsRegular():
		return "", errors.New("is not a plain file")
	case info.Size() > maxFileBytes:
		return "", errors.New("is far longer than an article's 65,535 characters")
	}
	saved, err := root.ReadFile(name)
	if err != nil {
		return "", fmt.Errorf("cannot be read: %w", errors.Unwrap(err))
	}
	_, _ = progress.Write(saved)
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), saved)
	switch {
	case bytes.IndexByte(text, 0) >= 0:
		return "", errors.New("is not text: it has NUL bytes")
	case err != nil || !utf8.Valid(text):
		return "", errors.New("is not text in UTF-8: save it as that")
	}
	return norm.NFC.String(lineEnds.Replace(string(text))), nil
}

func trimBlankLines(text string) string {
	return strings.TrimRight(blankStart.ReplaceAllString(text, ""), " \t\n") + "\n"
}
