package stackexchange

import (
	"io"
	"maps"
	"regexp"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/importer"
	"github.com/hamlet/hamlet/internal/importer/fromhtml"
)

// What the report calls a dump's items.
const (
	Questions  = "questions"
	Answers    = "answers"
	Comments   = "comments"
	Solutions  = importer.Solutions
	Scores     = importer.Scores
	Duplicates = "duplicates"
	Tags       = importer.Tags
	Authors    = importer.Authors
	OtherRows  = "other rows"
)

// reader is one pass through a dump.
type reader struct {
	*Dump
	emit     func(importer.Item) error
	markdown fromhtml.Converter

	names       map[string]string   // of users, by id
	authorsSent map[string]bool     // by record id
	asked       map[string]bool     // the ids of the questions so far
	acceptedBy  map[string][]string // the questions that wait for an answer, by its id
	early       map[int]bool        // which rows of the posts are answers that precede their question
	closed      map[string]bool     // the ids of the questions that have been closed as duplicates so far
	otherPosts  map[string]bool     // the ids of the posts that are neither questions nor answers
	present     map[string]bool     // the ids of all questions and answers
	toLock      []string            // the ids of the closed questions
	// siteLink matches a link to one of the site's posts.
	siteLink *regexp.Regexp
	// latest is the last date of any post. It dates comments and solutions, whose changes have no date of their own.
	latest *timestamppb.Timestamp
}

func (d *Dump) Read(progress io.Writer, emit func(importer.Item) error) error {
	r := &reader{
		Dump:        d,
		emit:        emit,
		markdown:    fromhtml.New(d.credit.site),
		names:       map[string]string{},
		authorsSent: map[string]bool{},
		asked:       map[string]bool{},
		acceptedBy:  map[string][]string{},
		early:       map[int]bool{},
		closed:      map[string]bool{},
		otherPosts:  map[string]bool{},
		present:     map[string]bool{},
		siteLink:    d.credit.postLinks(),
	}
	r.readAhead()
	if err := each(d.users, progress, r.user); err != nil {
		return err
	}
	if err := each(d.posts, progress, r.post); err != nil {
		return err
	}
	if err := r.earlyAnswers(); err != nil {
		return err
	}
	// These accepted answers are not in this dump. The server may have them from another, and reports them if not.
	for _, answerID := range slices.Sorted(maps.Keys(r.acceptedBy)) {
		if err := r.solutions(answerID); err != nil {
			return err
		}
	}
	if err := each(d.comments, progress, r.comment); err != nil {
		return err
	}
	if err := each(d.links, progress, r.link); err != nil {
		return err
	}
	for _, id := range r.toLock {
		if err := emit(importer.Lock(id)); err != nil {
			return err
		}
	}
	return nil
}

// each visits a table's rows, and numbers them.
func each(t table, progress io.Writer, visit func(number int, r row) error) error {
	var number int
	for r, err := range t.rows(progress) {
		if err != nil {
			return err
		}
		if err := visit(number, r); err != nil {
			return err
		}
		number++
	}
	return nil
}

func (r *reader) post(number int, post row) error {
	switch kind := post.get("PostTypeId"); {
	case post.damage != nil:
		return r.skip(OtherRows, post, post.damage)
	case isMadeUp(post):
		r.otherPosts[post.get("Id")] = true
		return r.omit(OtherRows, post, "is one of the made-up posts that Stack Exchange puts in its dumps")
	case kind == questionType:
		return r.question(post)
	case kind == "":
		return r.skip(OtherRows, post, post.require("PostTypeId"))
	case kind != answerType:
		r.otherPosts[post.get("Id")] = true
		return r.omit(OtherRows, post, "is neither a question nor an answer (most such posts describe a tag)")
	case !r.asked[post.get("ParentId")]:
		r.early[number] = true
		return nil
	default:
		return r.answer(post)
	}
}

func isMadeUp(post row) bool { return post.get("Id") == "1000000001" || post.get("Id") == "1000000010" }

// readAhead finds the posts that can be linked to, and one date for all of a dump's solutions. Damage is reported by the main pass.
func (r *reader) readAhead() {
	for post, err := range r.posts.rows(io.Discard) {
		if err != nil {
			return
		}
		if !isMadeUp(post) {
			r.present[post.get("Id")] = post.get("PostTypeId") == questionType || post.get("PostTypeId") == answerType
			r.noteDates(post)
		}
	}
}

// noteDates ignores a date in the future, which would make every later dump look older than this one.
func (r *reader) noteDates(post row) {
	for _, name := range []string{"CreationDate", "LastEditDate", "LastActivityDate"} {
		if date, _ := post.time(name); date.GetSeconds() > r.latest.GetSeconds() && date.AsTime().Before(time.Now()) {
			r.latest = date
		}
	}
}

// earlyAnswers reads the posts again, so that no answer's text is held while it waits for its question.
func (r *reader) earlyAnswers() error {
	if len(r.early) == 0 {
		return nil
	}
	return each(r.posts, io.Discard, func(number int, post row) error {
		if !r.early[number] {
			return nil
		}
		return r.answer(post)
	})
}

func (r *reader) skip(noun string, of row, problem error) error {
	return r.emit(importer.Item{Noun: noun, Label: of.label(), Problem: problem})
}

// omit skips a row that is not meant to be imported.
func (r *reader) omit(noun string, of row, reason string) error {
	return r.emit(importer.Omitted(noun, of.label(), reason))
}
