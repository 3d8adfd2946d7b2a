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
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/hamlet/hamlet/internal/importer"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// What the report calls a folder's items.
const (
	Articles   = "articles"
	Drafts     = "drafts"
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
	options  Options
	dir      string
	identity identity
	checkout checkout
	isVault  bool

	files []file
	size  int64
	byID  map[string]file // the markdown files
	// drafts has the reason for each page that is one, by id.
	drafts map[string]string

	// byName has the paths of all files, by the last part of their routes.
	byName map[string][]string
	// addresses has what each page's front matter says of its address, by id.
	addresses map[string][]string
	// imported has the names of the files that pages import.
	imported map[string]bool
	// blank has the ids of the pages that have only front matter.
	blank       map[string]bool
	definitions [][]string // see sharedLinks

	routes routes
	slugs  map[string]string // by id
	gone   []string          // the ids of the articles to remove: pruned ones, and those that have become drafts
	// draftTitles has the titles, by id, of drafts that match another source's article, such as a restored copy, and none of this one's.
	draftTitles map[string]string
}

// file is a file by its path in the folder.
type file struct {
	path string
	// id is the same however the path's accents and letter case are written. Only markdown has one.
	id       string
	symbolic bool
}

// Open lists a folder's files.
func Open(ctx context.Context, dir string, options Options) (*Folder, error) {
	options.Source = strings.ToLower(strings.TrimSpace(options.Source))
	f := &Folder{
		options: options, dir: dir,
		byID: map[string]file{}, byName: map[string][]string{}, addresses: map[string][]string{},
		imported: map[string]bool{}, blank: map[string]bool{},
	}
	info, err := os.Stat(dir)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, fmt.Errorf("%s is a file: give the folder that holds it", dir)
	}
	// A folder that cannot be listed ends the import, or its articles would count as gone.
	if err := fs.WalkDir(os.DirFS(dir), ".", f.list); err != nil {
		return nil, fmt.Errorf("list %s: %w", dir, err)
	}
	if len(f.byID) == 0 {
		return nil, fmt.Errorf("%s has no .md, .mdx or .markdown file", dir)
	}
	if f.checkout, err = openCheckout(ctx, dir); err != nil {
		return nil, err
	}
	f.survey()
	if f.drafts, err = f.findDrafts(); err != nil {
		return nil, err
	}
	f.identity, err = identifyFolder(ctx, dir)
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
	found := file{path: name, id: idOf(name), symbolic: entry.Type()&fs.ModeSymlink != 0}
	f.files = append(f.files, found)
	last := path.Base(routeOf(name))
	f.byName[last] = append(f.byName[last], name)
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
	if extension != ".md" && extension != ".mdx" && extension != ".markdown" {
		return ""
	}
	return strings.ToLower(norm.NFC.String(name))
}

func (f *Folder) Describe() importer.Description {
	return importer.Description{Name: f.source(), Nouns: []string{Articles, importer.Images, Drafts, OtherFiles}, Size: f.size}
}

func (f *Folder) SetImportedArticles(articles []*communityv1.ImportedArticle) error {
	slugs := map[string]string{}
	for _, article := range articles {
		if article.GetSource() == f.source() {
			slugs[article.GetRecordId()] = article.GetSlug()
		}
	}
	if len(slugs) == 0 && f.options.Source == "" {
		if err := f.rejectLikelyCopy(articles); err != nil {
			return err
		}
	}
	f.draftTitles = f.findDraftTitles(articles, slugs)
	f.gone = slices.Sorted(maps.Keys(f.draftTitles))
	for _, id := range slices.Sorted(maps.Keys(slugs)) {
		_, present := f.byID[id]
		if !present && f.options.Prune || f.drafts[id] != "" {
			f.gone = append(f.gone, id)
			delete(slugs, id)
		}
	}
	ids := slices.AppendSeq(slices.Collect(maps.Keys(f.byID)), maps.Keys(slugs))
	f.slugs, f.routes = slugs, routes{}
	f.routes.add(slices.DeleteFunc(ids, func(id string) bool { return f.drafts[id] != "" || f.blank[id] && slugs[id] == "" }), f.addresses)
	return nil
}

func (f *Folder) findDraftTitles(articles []*communityv1.ImportedArticle, slugs map[string]string) map[string]string {
	others := map[string]bool{}
	for _, article := range articles {
		if article.GetSource() != f.source() {
			others[article.GetTitle()] = true
		}
	}
	titles := map[string]string{}
	for id := range f.drafts {
		page, err := f.readPage(f.byID[id], io.Discard)
		if err == nil && slugs[id] == "" && others[page.title] {
			titles[id] = page.title
		}
	}
	return titles
}

func (f *Folder) Read(progress io.Writer, emit func(importer.Item) error) error {
	author := &communityv1.Record_Author{Author: &communityv1.AuthorRecord{Name: "Documentation"}}
	if err := emit(importer.Item{Noun: "authors", Record: &communityv1.Record{Id: authorID, Kind: author}}); err != nil {
		return err
	}
	for _, file := range f.files {
		if importer.IsImage(file.path) { // It comes with the pages that show it.
			continue
		}
		item, images := f.item(file, progress)
		if err := emit(item); err != nil {
			return err
		}
		for _, id := range slices.Sorted(maps.Keys(images)) {
			data, problem := f.readImage(images[id])
			if err := emit(importer.Image(item, id, data, problem)); err != nil {
				return err
			}
		}
	}
	for _, id := range f.gone {
		if err := emit(f.removal(id)); err != nil {
			return err
		}
	}
	return nil
}

func (f *Folder) removal(id string) importer.Item {
	removal := &communityv1.ArticleRemovalRecord{Title: f.draftTitles[id], AuthorId: authorID}
	record := &communityv1.Record{Id: id, Kind: &communityv1.Record_ArticleRemoval{ArticleRemoval: removal}}
	if reason := f.drafts[id]; reason != "" {
		return importer.Item{Noun: Articles, Label: label(f.byID[id].path), Record: record, RemovalReason: reason}
	}
	return importer.Item{Noun: Articles, Label: label(id), Record: record, RemovalReason: "its file is gone"}
}

func (f *Folder) item(of file, progress io.Writer) (_ importer.Item, images map[string]string) {
	skip := func(noun, reason string, optional bool) (importer.Item, map[string]string) {
		return importer.Item{Noun: noun, Label: label(of.path), Problem: errors.New(reason), Optional: optional}, nil
	}
	switch {
	case of.id == "" && f.linksToPagesOutside(of):
		return skip(Articles, "is a link to a folder of markdown outside this one: import that folder too", false)
	case of.id == "":
		return skip(OtherFiles, "is not a .md, .mdx or .markdown file", true)
	case f.byID[of.id] != of:
		return skip(Articles, "has the name of another file, but for its letter case or how an accent is written", false)
	case f.drafts[of.id] != "":
		return skip(Drafts, f.drafts[of.id], true)
	}
	page, err := f.readPage(of, progress)
	if err != nil {
		// Skipping an empty page loses nothing, unless its article still has the old text.
		return skip(Articles, err.Error(), errors.Is(err, errNoText) && f.slugs[of.id] == "")
	}
	links := f.link(page.body, of.path)
	article := &communityv1.ArticleRecord{Title: page.title, AuthorId: authorID, Content: links.content}
	return importer.Item{
		Noun: Articles, Label: label(of.path),
		Warnings: []importer.Warning{
			{Reason: "something in them could not be converted", Places: page.unconverted},
			{Reason: "a link or an image in them leads to nothing that was imported", Places: links.dead},
		},
		Record: &communityv1.Record{
			Id:       of.id,
			Revision: importer.Digest(article.GetTitle(), article.GetContent()),
			Kind:     &communityv1.Record_Article{Article: article},
		},
	}, links.images
}

// linksToPagesOutside reports whether a file is a symbolic link to an outside folder of markdown, which is not imported.
func (f *Folder) linksToPagesOutside(link file) bool {
	if !link.symbolic {
		return false
	}
	root, err := os.OpenRoot(f.dir)
	if err != nil {
		return false
	}
	defer root.Close()
	if _, err := root.Stat(link.path); err == nil {
		return false
	}
	entries, _ := os.ReadDir(filepath.Join(f.dir, link.path))
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return idOf(entry.Name()) != "" })
}

func label(name string) string { return fmt.Sprintf("%q", name) }
