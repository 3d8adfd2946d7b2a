package markdown

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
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
	config := findMkDocs(dir)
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
			return "is among the exclude_docs of mkdocs.yml"
		default:
			return ""
		}
	}, nil
}

func findMkDocs(dir string) string {
	for _, name := range []string{"mkdocs.yml", "mkdocs.yaml"} {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.Mode().IsRegular() {
			return filepath.Join(dir, name)
		}
	}
	if parent := filepath.Dir(dir); parent != dir {
		return findMkDocs(parent)
	}
	return ""
}

// compilePatterns also drops a comment that follows a pattern, as MkDocs' own examples have them.
func compilePatterns(patterns string) *ignore.GitIgnore {
	lines := strings.Split(patterns, "\n")
	for i, line := range lines {
		lines[i], _, _ = strings.Cut(line, " #")
	}
	return ignore.CompileIgnoreLines(lines...)
}
