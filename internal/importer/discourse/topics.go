package discourse

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/importer"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

const (
	postsPerCall = 20
	// One topic may be broken, but this many mean that the site is.
	maxFailuresInARow = 3
)

// thread is a topic that is being read.
type thread struct {
	topic
	id string
	// recordIDs has those of the posts so far, by their numbers.
	recordIDs map[int]string
	accepted  string
}

// topic fails only if the site does. A topic that it cannot give is reported as missing.
func (r *reader) topic(id int) error {
	t := &thread{id: strconv.Itoa(id), recordIDs: map[int]string{}}
	var err error
	if t.topic, err = fetch[topic](r.ctx, r.client, "/t/"+t.id+".json"); err == nil {
		err = r.thread(t)
	}
	status, hasStatus := errors.AsType[statusError](err)
	if r.failuresInARow++; !hasStatus || isRefusal(err) {
		r.failuresInARow = 0
	}
	switch {
	case hasStatus && r.failuresInARow < maxFailuresInARow:
		r.Emit(importer.Item{Noun: Topics, Label: t.id, Problem: status, Optional: !r.listed[id] && isRefusal(err)})
	case errors.Is(err, errNotDiscourse):
		r.Emit(importer.Item{Noun: Topics, Label: t.id, Problem: errNotDiscourse})
	default:
		return err
	}
	return nil
}

func (r *reader) thread(t *thread) error {
	posts := t.Stream.Posts
	if !t.isListed() || len(posts) == 0 || posts[0].Number != 1 || !posts[0].isShown() {
		r.Emit(importer.Omitted(Topics, t.id, "is a private message, or is unlisted, hidden or deleted"))
		r.Emit(importer.Withdrawn(Topics, t.id, t.id))
		return nil
	}
	if err := r.requireCategory(t.CategoryID); err != nil {
		return err
	}
	unread := slices.DeleteFunc(t.Stream.IDs, func(id int) bool {
		return slices.ContainsFunc(posts, func(p post) bool { return p.ID == id })
	})
	for {
		for _, p := range posts {
			if err := r.post(t, p); err != nil {
				return err
			}
		}
		if len(unread) == 0 || r.Err() != nil {
			break
		}
		query := url.Values{}
		for _, id := range unread[:min(len(unread), postsPerCall)] {
			query.Add("post_ids[]", strconv.Itoa(id))
		}
		more, err := fetch[topic](r.ctx, r.client, "/t/"+t.id+"/posts.json?"+query.Encode())
		if err != nil {
			return err
		}
		posts, unread = more.Stream.Posts, unread[len(query["post_ids[]"]):]
	}
	r.Emit(importer.Solution(t.id, t.accepted, r.startedAt))
	if t.Closed || t.Archived {
		r.Emit(importer.Lock(t.id))
	}
	return nil
}

func (r *reader) post(t *thread, p post) error {
	item := importer.Item{Noun: Replies, Label: fmt.Sprintf("%s/%d", t.id, p.Number)}
	id := "post-" + strconv.Itoa(p.ID)
	if p.Number == 1 {
		item.Noun, item.Label, id = Topics, t.id, t.id
	}
	if !p.isShown() {
		r.Emit(importer.Omitted(Replies, item.Label, "is a whisper or a note of an action, or is hidden or deleted"))
		r.Emit(importer.Withdrawn(Replies, item.Label, id))
		return nil
	}
	content, images, problem := r.markdown(p.Cooked)
	if p.Number == 1 { // Its replies need it.
		content = cmp.Or(content, t.Title)
	}
	body := &communityv1.PostRecord{Content: content, CreatedAt: timestamppb.New(p.CreatedAt)}
	var err error
	if body.AuthorId, err = r.author(p); err != nil {
		return err
	}
	if p.Version > 1 && p.UpdatedAt.After(p.CreatedAt) {
		body.EditedAt = timestamppb.New(p.UpdatedAt)
	}
	item.Problem, item.Record = problem, &communityv1.Record{Id: id, Restricted: r.restricted[t.CategoryID], AsOf: r.startedAt}
	if p.Number == 1 {
		r.opening(t, item, body)
	} else {
		r.reply(t, p, item, body)
	}
	for _, imageID := range slices.Sorted(maps.Keys(images)) {
		data, problem := r.get(r.ctx, images[imageID])
		image := importer.Image(item, imageID, data, problem)
		image.Optional = problem == nil || isRefusal(problem) // Otherwise, another run may get it.
		r.Emit(image)
	}
	return nil
}

func (r *reader) opening(t *thread, item importer.Item, body *communityv1.PostRecord) {
	item.Record.Kind = &communityv1.Record_Topic{Topic: &communityv1.TopicRecord{
		Title: t.Title, CategoryId: strconv.Itoa(t.CategoryID), Post: body,
		Attribution: &communityv1.Attribution{Name: r.site.Host, Id: t.id, Url: r.site.String() + "/t/" + t.id},
	}}
	r.Emit(item)
	var tags []string
	for _, name := range t.Tags {
		tags = append(tags, string(name))
	}
	if len(tags) > 0 {
		r.Emit(importer.TagList(item, tags, r.startedAt))
	}
}

// reply answers the topic if the post that it answered is not imported. Of several accepted answers, the first is the solution.
func (r *reader) reply(t *thread, p post, item importer.Item, body *communityv1.PostRecord) {
	reply := &communityv1.ReplyRecord{ParentId: t.recordIDs[p.ReplyTo], Body: &communityv1.ReplyRecord_Post{Post: body}}
	if reply.GetParentId() == "" {
		reply.TopicId = t.id
	}
	item.Record.Kind = &communityv1.Record_Reply{Reply: reply}
	if importer.Check(item.Record) == nil {
		t.recordIDs[p.Number] = item.Record.GetId()
	}
	r.Emit(item)
	if p.likes() > 0 {
		r.Emit(importer.Score(item, p.likes(), r.startedAt))
	}
	if p.Accepted {
		t.accepted = cmp.Or(t.accepted, item.Record.GetId())
	}
}

// author emits an author who is new, and returns their record's id. Only an admin's key may read addresses.
func (r *reader) author(p post) (id string, err error) {
	if id = strconv.Itoa(p.UserID); p.UserID == 0 {
		id = "name-" + importer.Digest(p.Username)
	}
	r.EmitAuthor(id, func() importer.Item {
		var found emails
		if r.mayReadEmails && p.Username != "" && p.UserID >= 0 {
			found, err = fetch[emails](r.ctx, r.client, "/u/"+url.PathEscape(p.Username)+"/emails.json")
			r.mayReadEmails = !errors.Is(err, statusError{http.StatusForbidden})
		}
		return importer.Author(id, cmp.Or(p.Name, p.Username), "Anonymous", found.Email)
	})
	if isRefusal(err) || errors.Is(err, errNotDiscourse) {
		return id, nil
	}
	return id, err
}
