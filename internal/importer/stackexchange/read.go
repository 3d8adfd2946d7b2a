package stackexchange

import (
	"errors"
	"io"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/importer"
)

// What the report calls a dump's items.
const (
	Questions  = "questions"
	Answers    = "answers"
	Comments   = "comments"
	Solutions  = "solutions"
	Scores     = "scores"
	Duplicates = "duplicates"
	Tags       = "tag lists"
	Authors    = "authors"
	OtherRows  = "other rows"
)

// reader is one pass through a dump.
type reader struct {
	*Dump
	emit     func(importer.Item) error
	markdown markdown

	names       map[string]string   // of users, by id
	authorsSent map[string]bool     // by record id
	asked       map[string]bool     // the ids of the questions so far
	acceptedBy  map[string][]string // the questions that wait for an answer, by its id
	early       map[int]bool        // which rows of the posts are answers that precede their question
	closed      map[string]bool     // the ids of the questions that have been closed as duplicates so far
	otherPosts  map[string]bool     // the ids of the posts that are neither questions nor answers
	// latest is the last date of any post. It dates comments and solutions, whose changes have no date of their own.
	latest *timestamppb.Timestamp
}

func (d *Dump) Read(progress io.Writer, emit func(importer.Item) error) error {
	r := &reader{
		Dump:        d,
		emit:        emit,
		markdown:    newMarkdown(d.credit.site),
		names:       map[string]string{},
		authorsSent: map[string]bool{},
		asked:       map[string]bool{},
		acceptedBy:  map[string][]string{},
		early:       map[int]bool{},
		closed:      map[string]bool{},
		otherPosts:  map[string]bool{},
	}
	r.findLatest()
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
	return each(d.links, progress, r.link)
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

// findLatest reads the posts ahead, so that all of a dump's solutions have one date. Damage is reported by the main pass.
func (r *reader) findLatest() {
	for post, err := range r.posts.rows(io.Discard) {
		if err != nil {
			return
		}
		r.noteDates(post)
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
	return r.emit(importer.Item{Noun: noun, Label: of.label(), Problem: errors.New(reason), Optional: true})
}
