// Package teams reads an export of Stack Overflow for Teams for the importer.
//
// It holds one post's text at a time. Only ids and authors accumulate.
package teams

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/hamlet/hamlet/internal/importer"
)

// What the report calls an export's items.
const (
	Questions  = "questions"
	Answers    = "answers"
	Articles   = "articles"
	Comments   = "comments"
	OtherPosts = "other posts"
)

const (
	maxUnpackedBytes = 20 << 30
	// Text packs to about a tenth. Only a file that was made to exhaust its reader does this much better.
	maxExpansion, minSuspectBytes = 200, 100 << 20
)

// Export is an [importer.Source].
type Export struct {
	files  fs.FS
	closer io.Closer
	// tables has the path of each JSON file by its name in lower case, and images that of each image by its GUID without dashes.
	tables, images map[string]string
	size           int64
	source         string
	survey
}

// Open takes the ZIP file, the folder that it unpacks into, or the posts.json in that. The source's name may be "".
func Open(name, source string) (*Export, error) {
	e := &Export{tables: map[string]string{}, images: map[string]string{}}
	if err := e.open(name); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	err := fs.WalkDir(e.files, ".", e.list)
	if err == nil && e.tables[postsFile] == "" {
		err = errors.New("it has no posts.json: give the ZIP that Stack Overflow for Teams exports, or its folder")
	}
	if err == nil {
		err = e.surveyPosts()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", name, err), e.Close())
	}
	// The first post stays the same in later exports.
	mark := cmp.Or(fmt.Sprintf("%.19s", e.first.CreationDate), e.first.Title)
	e.source = cmp.Or(source, "teams-"+importer.Digest(e.first.ID.String(), mark))
	return e, nil
}

// Close closes the ZIP file or the folder.
func (e *Export) Close() error { return e.closer.Close() }

func (e *Export) open(name string) error {
	if strings.EqualFold(filepath.Base(name), postsFile) {
		name = filepath.Dir(name)
	}
	info, err := os.Stat(name)
	if err != nil {
		return errors.Unwrap(err)
	}
	if info.IsDir() {
		root, err := os.OpenRoot(name)
		if err == nil {
			e.files, e.closer = root.FS(), root
		}
		return err
	}
	archive, err := zip.OpenReader(name)
	if err != nil {
		return fmt.Errorf("it is no ZIP file, or is cut short: %w", err)
	}
	e.files, e.closer = archive, archive
	// The reader fails if a file turns out to be larger than it claims.
	limit := uint64(min(maxUnpackedBytes, max(minSuspectBytes, maxExpansion*info.Size())))
	var unpacked uint64
	for _, file := range archive.File {
		file.Name = strings.ReplaceAll(file.Name, `\`, "/") // Windows PowerShell writes those.
		if unpacked += min(file.UncompressedSize64, limit+1); unpacked > limit {
			err := fmt.Errorf("at %q, it expands past %d MiB, the limit for a ZIP of its size", file.Name, limit>>20)
			return errors.Join(err, e.Close())
		}
	}
	return nil
}

func (e *Export) list(name string, entry fs.DirEntry, err error) error {
	if err != nil {
		return err
	}
	base := strings.ToLower(entry.Name())
	switch isClutter := name != "." && (strings.HasPrefix(base, ".") || base == "__macosx"); {
	case isClutter && entry.IsDir():
		return fs.SkipDir
	case isClutter || !entry.Type().IsRegular():
	case importer.IsImage(base):
		e.images[guidOf(base)] = name
	case path.Ext(base) == ".json" && e.tables[base] != "":
		return fmt.Errorf("it has both %s and %s: give one export", e.tables[base], name)
	case path.Ext(base) == ".json":
		e.tables[base] = name
		if info, err := entry.Info(); err == nil && (base == postsFile || base == commentsFile) {
			e.size += info.Size()
		}
	}
	return nil
}

func guidOf(fileName string) string {
	return strings.ToLower(strings.ReplaceAll(strings.TrimSuffix(fileName, path.Ext(fileName)), "-", ""))
}

func (e *Export) Describe() importer.Description {
	return importer.Description{
		Name: e.source, Size: e.size, Private: true,
		Nouns: []string{
			Questions, Answers, Articles, Comments,
			importer.Solutions, importer.Scores, importer.Tags, importer.Images, importer.Authors, OtherPosts,
		},
	}
}
