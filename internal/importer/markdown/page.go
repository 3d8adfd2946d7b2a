package markdown

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"github.com/hamlet/hamlet/internal/api/input"
)

const (
	// Far more than the longest article takes in any encoding.
	maxFileBytes   = 1 << 20
	minTitleLength = 3
	maxTitleLength = 300
)

var (
	lineEnds   = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	blankStart = regexp.MustCompile(`\A\s*\n`)
)

var errNoText = errors.New("has no text")

// page is a file's markdown, without its front matter.
type page struct {
	title string
	body  []byte
	tree  ast.Node
}

func readPage(dir string, of file, progress io.Writer) (page, error) {
	text, err := readText(dir, of.path, progress)
	if err != nil {
		return page{}, err
	}
	declared, body, err := splitFrontMatter(trimBlankLines(text))
	if err != nil {
		return page{}, err
	}
	if input.IsBlank(body) {
		return page{}, errNoText
	}
	p := page{body: []byte(trimBlankLines(body))}
	p.tree = parser.New().Parse(p.body)
	name := norm.NFC.String(path.Base(of.path))
	for _, title := range []string{declared["title"], p.firstHeading(), strings.TrimSuffix(name, path.Ext(name)), name} {
		p.title = strings.Join(strings.Fields(title), " ")
		if length := utf8.RuneCountInString(p.title); length >= minTitleLength && length <= maxTitleLength && !input.IsBlank(p.title) {
			break
		}
	}
	return p, nil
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

// firstHeading is its text as a reader sees it, without markup or images such as badges.
func (p page) firstHeading() string {
	var heading strings.Builder
	var inside bool
	_ = ast.Walk(p.tree, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		switch node := node.(type) {
		case *ast.Heading:
			inside = entering
			if !entering {
				return ast.WalkStop, nil
			}
		case *ast.Image:
			return ast.WalkSkipChildren, nil
		case *ast.CodeSpan:
			if inside && entering {
				heading.WriteString(node.Value.Value(p.body))
			}
		case *ast.Text:
			if inside && entering {
				heading.WriteString(node.Value.Value(p.body))
				if node.SoftLineBreak() || node.HardLineBreak() {
					heading.WriteByte(' ')
				}
			}
		}
		return ast.WalkContinue, nil
	})
	return heading.String()
}
