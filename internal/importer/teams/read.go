package teams

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hamlet/hamlet/internal/importer"
	"github.com/hamlet/hamlet/internal/importer/fromhtml"
	"github.com/hamlet/hamlet/internal/importer/relink"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// reader is one pass through an export.
type reader struct {
	*Export
	*importer.Emitter
	html   fromhtml.Converter
	users  map[id]user
	emails map[id]string // by account
	// accepted has each question's accepted answer, or 0.
	accepted map[id]id
}

func (e *Export) Read(progress io.Writer, emit func(importer.Item) error) error {
	r := &reader{
		Export: e, Emitter: importer.NewEmitter(emit), html: fromhtml.New(""),
		users: map[id]user{}, emails: map[id]string{}, accepted: map[id]id{},
	}
	err := errors.Join(
		each(e, "users.json", io.Discard, func(u user, place string, problem error) error {
			r.users[u.ID] = u
			return r.report(importer.Authors, place, problem)
		}),
		each(e, "accounts.json", io.Discard, func(a account, place string, problem error) error {
			r.emails[a.AccountID] = a.VerifiedEmail
			return r.report(importer.Authors, place, problem)
		}))
	if err != nil {
		return err
	}
	delete(r.users, 0)
	delete(r.emails, 0)
	// What comes before any damage is still imported.
	damage := each(e, postsFile, progress, r.questionOrArticle)
	_ = each(e, postsFile, io.Discard, r.answer) // It meets the same damage.
	for _, question := range slices.Sorted(maps.Keys(r.accepted)) {
		answer := ""
		if e.kinds[r.accepted[question]] == "answer" {
			answer = r.accepted[question].String()
		}
		r.Emit(importer.Solution(question.String(), answer, e.latest))
	}
	return cmp.Or(damage, each(e, commentsFile, progress, r.comment), r.Err())
}

func (r *reader) report(noun, place string, problem error) error {
	if problem != nil {
		r.Emit(importer.Item{Noun: noun, Label: place, Problem: problem})
	}
	return r.Err()
}

func (r *reader) questionOrArticle(p post, place string, problem error) error {
	noun := cmp.Or(map[string]string{"question": Questions, "answer": Answers, "article": Articles}[p.kind()], OtherPosts)
	switch {
	case problem != nil:
		return r.report(noun, place, problem)
	case p.ID == 0 || p.kind() == "":
		return r.report(noun, place, errors.New("has no id or no postType"))
	case noun == OtherPosts:
		r.Emit(importer.Omitted(noun, p.ID.String(), "is no question, answer or article"))
	case r.kinds[p.ID] == withheld:
		r.withhold(noun, p)
	case noun != Answers:
		r.post(noun, p)
	}
	return r.Err()
}

func (r *reader) withhold(noun string, p post) {
	r.Emit(importer.Omitted(noun, p.ID.String(), "is deleted or not published, or belongs to a post that is"))
	item := importer.Withdrawn(noun, p.ID.String(), p.ID.String())
	if noun == Articles {
		item.Record.Kind = &communityv1.Record_ArticleRemoval{ArticleRemoval: &communityv1.ArticleRemovalRecord{}}
	}
	r.Emit(item)
}

func (r *reader) answer(p post, _ string, problem error) error {
	if problem == nil && p.kind() == "answer" && r.kinds[p.ID] == "answer" {
		r.post(Answers, p)
	}
	return r.Err()
}

func (r *reader) post(noun string, p post) {
	item := importer.Item{Noun: noun, Label: p.ID.String()}
	text, htmlErr := p.BodyMarkdown, error(nil)
	if strings.TrimSpace(text) == "" {
		text, htmlErr = r.html.Convert(p.Body)
	}
	created, createdErr := importer.Time("creationDate", p.CreationDate)
	edited, editedErr := importer.Time("lastEditDate", p.LastEditDate)
	if item.Problem = cmp.Or(htmlErr, createdErr, editedErr); item.Problem != nil {
		r.Emit(item)
		return
	}
	content, images := r.relink(text)
	body := &communityv1.PostRecord{
		AuthorId: r.author(p.OwnerUserID, p.OwnerDisplayName), Content: content, CreatedAt: created, EditedAt: edited,
	}
	item.Record = &communityv1.Record{Id: p.ID.String(), Revision: importer.Digest(p.Title, content), AsOf: r.latest}
	switch noun {
	case Questions:
		item.Record.Kind = &communityv1.Record_Topic{Topic: &communityv1.TopicRecord{Title: p.Title, Post: body}}
		r.accepted[p.ID] = p.AcceptedAnswerID
	case Answers:
		reply := &communityv1.ReplyRecord{TopicId: p.ParentID.String(), Body: &communityv1.ReplyRecord_Post{Post: body}}
		item.Record.Kind = &communityv1.Record_Reply{Reply: reply}
	default:
		item.Record.Kind = &communityv1.Record_Article{Article: &communityv1.ArticleRecord{
			Title: p.Title, AuthorId: body.GetAuthorId(), Content: content, CreatedAt: created, UpdatedAt: cmp.Or(edited, created),
		}}
	}
	r.emitWithImages(item, images)
	if tags := importer.SplitTags(p.Tags); len(tags) > 0 && noun != Answers {
		r.Emit(importer.TagList(item, tags, r.latest))
	}
	if noun != Questions {
		r.Emit(importer.Score(item, p.Score, r.latest))
	}
}

func (r *reader) comment(c comment, place string, problem error) error {
	created, dateErr := importer.Time("creationDate", c.CreationDate)
	if c.ID == 0 {
		problem = cmp.Or(problem, errors.New("has no id"))
	}
	switch kind := r.kinds[c.PostID]; {
	case problem != nil || dateErr != nil:
		return r.report(Comments, place, cmp.Or(problem, dateErr))
	case kind == withheld || c.DeletionDate != "":
		r.Emit(importer.Omitted(Comments, c.ID.String(), "is deleted, or is on a post that is"))
	case kind != "question" && kind != "answer" && kind != "":
		r.Emit(importer.Omitted(Comments, c.ID.String(), "is on an article or a tag's wiki, which have no comments here"))
	default:
		content, images := r.relink(c.Text)
		body := &communityv1.PostRecord{AuthorId: r.author(c.UserID, c.UserDisplayName), Content: content, CreatedAt: created}
		reply := &communityv1.ReplyRecord{ParentId: c.PostID.String(), Body: &communityv1.ReplyRecord_Post{Post: body}}
		r.emitWithImages(importer.Item{Noun: Comments, Label: c.ID.String(), Record: &communityv1.Record{
			Id: "comment-" + c.ID.String(), Revision: importer.Digest(content), AsOf: r.latest,
			Kind: &communityv1.Record_Reply{Reply: reply},
		}}, images)
	}
	return r.Err()
}

// author emits an author who is new, and returns their record's id. A deleted account leaves only a name, or not even that.
func (r *reader) author(userID id, name string) string {
	u, recordID := r.users[userID], userID.String()
	if userID == 0 {
		recordID = "name-" + importer.Digest(name)
	}
	r.EmitAuthor(recordID, func() importer.Item {
		return importer.Author(recordID, cmp.Or(u.RealName, u.DisplayName, name), "Anonymous", r.emails[u.AccountID])
	})
	return recordID
}

// A post may have these in HTML, as for an image with a width.
var (
	teamImage  = regexp.MustCompile(`<img\s[^<>]*?src=["']([^"'\s]*/c/[\w-]+/images/[^"'\s]+)["'][^<>]*>`)
	teamAnchor = regexp.MustCompile(`<a\s[^<>]*?href=["']([^"'\s]*/c/[\w-]+/[^"'\s]+)["'][^<>]*>([^<]+)</a>`)
)

// relink points the team's links at what is imported, and returns the GUIDs of the images among them.
func (r *reader) relink(markdown string) (content string, images []string) {
	if !strings.Contains(markdown, "/c/") {
		return markdown, nil
	}
	markdown = teamAnchor.ReplaceAllString(teamImage.ReplaceAllString(markdown, "![]($1)"), "[$2]($1)")
	return relink.Rewrite(markdown, func(address string, _ bool) string {
		m := teamLink.FindStringSubmatch(address)
		if m == nil || !strings.HasPrefix(address, m[0]) {
			return ""
		}
		if m[2] == "images/s" {
			images = append(images, guidOf(m[3]))
			return importer.ImageURL(importer.ImageID([]byte(guidOf(m[3]))))
		}
		var target id
		if m[1] != r.team || target.UnmarshalJSON([]byte(m[3])) != nil {
			return ""
		}
		switch r.kinds[target] {
		case "question", "answer":
			return importer.TopicURL(m[3])
		case "article":
			return importer.ArticleURL(m[3])
		default:
			return ""
		}
	}), images
}

func (r *reader) emitWithImages(item importer.Item, guids []string) {
	r.Emit(item)
	for _, guid := range slices.Compact(slices.Sorted(slices.Values(guids))) {
		data, problem := []byte(nil), errors.New("is not among the export's images")
		if name := r.images[guid]; name != "" {
			data, problem = importer.ReadImage(r.files.Open(name))
		}
		r.Emit(importer.Image(item, importer.ImageID([]byte(guid)), data, problem))
	}
}
