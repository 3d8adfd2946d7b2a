package markdown

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	ignore "github.com/sabhiram/go-gitignore"
	"go.yaml.in/yaml/v3"
)

// mkDocs is what an MkDocs site says of the pages that it leaves out. The patterns are those of .gitignore.
type mkDocs struct {
	DocsDir  string `yaml:"docs_dir"`
	Drafts   string `yaml:"draft_docs"`
	Excluded string `yaml:"exclude_docs"`
}

// readMkDocs reads the nearest mkdocs.yml in or above a folder. The function that it returns
// gives the reason why the site leaves out a file, or "".
func readMkDocs(dir string) (func(name string) string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	config := findAbove(dir, "mkdocs.yml", "mkdocs.yaml")
	if config == "" {
		return func(string) string { return "" }, nil
	}
	saved, err := os.ReadFile(config)
	if err != nil {
		return nil, err
	}
	var site mkDocs
	if err := yaml.Unmarshal(saved, &site); err != nil {
		return nil, fmt.Errorf("%s may list drafts, and cannot be read: %w", config, err)
	}
	docs := filepath.Join(filepath.Dir(config), cmp.Or(site.DocsDir, "docs"))
	drafts, excluded := compilePatterns(site.Drafts), compilePatterns(site.Excluded)
	return func(name string) string {
		inDocs, err := filepath.Rel(docs, filepath.Join(dir, name))
		switch {
		case err != nil || !filepath.IsLocal(inDocs):
			return ""
		case drafts.MatchesPath(inDocs):
			return "is among the draft_docs of mkdocs.yml"
		case excluded.MatchesPath(inDocs):
			return isExcluded
		default:
			return ""
		}
	}, nil
}

var (
	autoAppend     = regexp.MustCompile(`auto_append:(?:\s*-\s+\S+)+`)
	appendedFile   = regexp.MustCompile(`[\w./-]+\.md`)
	linkDefinition = regexp.MustCompile(`(?m)^ *(\[[^\]\n]+\]): +\S.*$`)
)

// sharedLinks returns the link definitions that an MkDocs site appends to every page, each with its label.
func (f *Folder) sharedLinks() (definitions [][]string) {
	_, config, _ := site{f}.Include("index.md", "/mkdocs.yml")
	for _, name := range appendedFile.FindAllString(autoAppend.FindString(config), -1) {
		_, text, _ := site{f}.Include("index.md", "/"+name)
		definitions = append(definitions, linkDefinition.FindAllStringSubmatch(text, -1)...)
	}
	return definitions
}

// compilePatterns also drops a comment that follows a pattern, as MkDocs' own examples have them.
func compilePatterns(patterns string) *ignore.GitIgnore {
	lines := strings.Split(patterns, "\n")
	for i, line := range lines {
		lines[i], _, _ = strings.Cut(line, " #")
	}
	return ignore.CompileIgnoreLines(lines...)
}
