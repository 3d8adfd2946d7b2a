// Package markdown reads a folder of markdown files for the importer, as articles.
//
// It holds one file's text at a time.
package markdown

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/hamlet/hamlet/internal/importer"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// What the report calls a folder's items.
const (
	Articles   = "articles"
	OtherFiles = "other files"
)

const authorID = "documentation"

// Options may all be zero.
type Options struct {
	// Source tells this folder's articles from those of others. The default comes from where the folder is.
	Source string
	// Prune deletes the source's articles whose files are gone.
	Prune bool
}

// Folder is an [importer.LinkedSource].
type Folder struct {
	options Options
	dir     string
	home    home

	files []file
	size  int64
	byID  map[string]file // the markdown files

	links *linker
	gone  []string // the ids of the articles to prune
}

// file is a file by its path in the folder.
type file struct {
	path string
	// id is the same however the path's accents and letter case are written. Only markdown has one.
	id string
}

// Open lists a folder's files.
func Open(ctx context.Context, dir string, options Options) (*Folder, error) {
	options.Source = strings.ToLower(strings.TrimSpace(options.Source))
	f := &Folder{options: options, dir: dir, byID: map[string]file{}}
	if info, err := os.Stat(dir); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is a file: give the folder that holds it", dir)
	}
	// A folder that cannot be listed ends the import, or its articles would count as gone.
	if err := fs.WalkDir(os.DirFS(dir), ".", f.list); err != nil {
		return nil, fmt.Errorf("list %s: %w", dir, err)
	}
	if len(f.byID) == 0 {
		return nil, fmt.Errorf("%s has no .md or .markdown file", dir)
	}
	var err error
	f.home, err = findHome(ctx, dir)
	return f, err
}

func (f *Folder) list(name string, entry fs.DirEntry, err error) error {
	if err != nil || name == "." {
		return err
	}
	leftOut := strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"
	if leftOut && entry.IsDir() {
		return fs.SkipDir
	}
	if leftOut || entry.IsDir() {
		return nil
	}
	found := file{path: name, id: idOf(name)}
	f.files = append(f.files, found)
	if _, taken := f.byID[found.id]; found.id != "" && !taken {
		f.byID[found.id] = found
		if info, err := entry.Info(); err == nil {
			f.size += info.Size()
		}
	}
	return nil
}

func idOf(name string) string {
	extension := strings.ToLower(path.Ext(name))
	if extension != ".md" && extension != ".markdown" {
		return ""
	}
	return strings.ToLower(norm.NFC.String(name))
}

func (f *Folder) Describe() importer.Description {
	return importer.Description{Name: f.source(), Nouns: []string{Articles, OtherFiles}, Size: f.size}
}

func (f *Folder) Learn(articles []*communityv1.ImportedArticle) error {
	slugs := map[string]string{}
	for _, article := range articles {
		if article.GetSource() == f.source() {
			slugs[article.GetRecordId()] = article.GetSlug()
		}
	}
	if len(slugs) == 0 && f.options.Source == "" {
		if err := f.refuseLookalike(articles); err != nil {
			return err
		}
	}
	f.gone = nil
	for _, id := range slices.Sorted(maps.Keys(slugs)) {
		if _, present := f.byID[id]; !present && f.options.Prune {
			f.gone = append(f.gone, id)
			delete(slugs, id)
		}
	}
	f.links = &linker{slugs: slugs, mount: "/" + f.home.prefix}
	return nil
}

func (f *Folder) Read(progress io.Writer, emit func(importer.Item) error) error {
	author := &communityv1.Record_Author{Author: &communityv1.AuthorRecord{Name: "Documentation"}}
	if err := emit(importer.Item{Noun: "authors", Record: &communityv1.Record{Id: authorID, Kind: author}}); err != nil {
		return err
	}
	for _, file := range f.files {
		if err := emit(f.item(file, progress)); err != nil {
			return err
		}
	}
	for _, id := range f.gone {
		removal := &communityv1.Record_ArticleRemoval{ArticleRemoval: &communityv1.ArticleRemovalRecord{}}
		if err := emit(importer.Item{Noun: Articles, Label: label(id), Record: &communityv1.Record{Id: id, Kind: removal}}); err != nil {
			return err
		}
	}
	return nil
}

func (f *Folder) item(of file, progress io.Writer) importer.Item {
	if of.id == "" {
		return importer.Item{Noun: OtherFiles, Label: label(of.path), Problem: errors.New("is not a .md or .markdown file")}
	}
	if f.byID[of.id] != of {
		return importer.Item{Noun: Articles, Label: label(of.path), Problem: errors.New("has the name of another file, but for its letter case or how an accent is written")}
	}
	page, err := readPage(f.dir, of, progress)
	if err != nil {
		return importer.Item{Noun: Articles, Label: label(of.path), Problem: err}
	}
	article := &communityv1.ArticleRecord{Title: page.title, AuthorId: authorID, Content: f.links.rewrite(page, of.path)}
	return importer.Item{Noun: Articles, Label: label(of.path), Record: &communityv1.Record{
		Id: of.id, Revision: importer.Digest(article.GetTitle(), article.GetContent()), Kind: &communityv1.Record_Article{Article: article},
	}}
}

func label(name string) string { return fmt.Sprintf("%q", name) }
