// Package stackexchange reads a Stack Exchange data dump for the importer.
//
// It holds one row's text at a time. Only ids and authors' names accumulate.
package stackexchange

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/hamlet/hamlet/internal/importer"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// Options supply what a dump does not record. All may be empty.
type Options struct {
	// Source tells this dump's ids from those of others. The default comes from its first question.
	Source string
	// Site is the address that the dump was taken from. The default comes from the folder's name, if that is a site's.
	Site string
	// License is for questions that state none.
	License string
}

// DefaultLicense is that of Stack Exchange's public sites. Its version varies with a post's date.
const DefaultLicense = "CC BY-SA"

// Dump is an [importer.Source].
type Dump struct {
	posts, comments, users, links table
	source                        string
	credit                        credit
	samples                       []*communityv1.ImportedTopic
}

// Open finds the dump in a folder, or beside the file of posts that path names.
func Open(path string, options Options) (*Dump, error) {
	d := &Dump{posts: table{root: "posts"}, comments: table{root: "comments"}, users: table{root: "users"}, links: table{root: "postlinks"}}
	folder, err := d.locate(path)
	if err != nil {
		return nil, err
	}
	if d.credit, err = newCredit(options, folder); err != nil {
		return nil, err
	}
	questions, err := d.firstQuestions()
	if err != nil {
		return nil, err
	}
	if options.Source != "" {
		d.source = options.Source
		return d, nil
	}
	// The first question stays the same when a dump is copied, truncated or extended.
	// The sample topics identify the source if that question is edited or deleted.
	first := questions[0]
	d.source = "stackexchange-" + importer.Digest(first.get("Id"), first.get("CreationDate"), first.get("Title"))
	for _, question := range questions {
		created, _ := question.time("CreationDate")
		if _, err := strconv.ParseInt(question.get("Id"), 10, 64); err == nil {
			d.samples = append(d.samples, &communityv1.ImportedTopic{
				RecordId:  question.get("Id"),
				Revision:  questionRevision(question),
				CreatedAt: created,
				Url:       d.credit.attribute(question).GetUrl(),
			})
		}
	}
	return d, nil
}

func (d *Dump) Describe() importer.Description {
	description := importer.Description{
		Name:         d.source,
		SampleTopics: d.samples,
		Nouns: []string{
			Questions, Answers, Comments, Solutions, Scores, Duplicates, importer.Locks, Tags, Authors, OtherRows,
		},
		Size: d.posts.size + d.comments.size + d.users.size + d.links.size,
	}
	if d.credit.site == "" {
		description.Warning = "the dump's site is unknown, so its topics will have no link to their source. " +
			"Name the site with --site, such as --site ai.stackexchange.com."
	}
	return description
}

func (d *Dump) locate(path string) (folder string, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	folder = path
	if !info.IsDir() {
		folder = filepath.Dir(path)
		d.posts.path = path
		d.posts.size = info.Size()
	}
	for _, t := range []*table{&d.posts, &d.comments, &d.users, &d.links} {
		if t.path == "" {
			if err := t.find(folder); err != nil {
				return "", err
			}
		}
	}
	if d.posts.path == "" {
		return "", fmt.Errorf("%s has no Posts.xml: give the folder of an unpacked dump", path)
	}
	return filepath.Abs(folder)
}

// firstQuestions returns at least one question. Any damage after the first is reported later, by [Dump.Read].
func (d *Dump) firstQuestions() (questions []row, _ error) {
	for r, err := range d.posts.rows(io.Discard) {
		if err != nil && len(questions) == 0 {
			return nil, err
		}
		if r.get("PostTypeId") == questionType && !isMadeUp(r) {
			questions = append(questions, r)
		}
		if len(questions) == importer.MaxSampleTopics {
			break
		}
	}
	if len(questions) == 0 {
		return nil, fmt.Errorf("%s has no question: no readable <row> has PostTypeId=%q", d.posts.path, questionType)
	}
	return questions, nil
}
