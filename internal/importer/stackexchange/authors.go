package stackexchange

import (
	"cmp"

	"github.com/hamlet/hamlet/internal/importer"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func (r *reader) user(_ int, user row) error {
	if user.damage != nil {
		return r.skip(Authors, user, user.damage)
	}
	if id := user.get("Id"); id != "" {
		r.names[id] = user.get("DisplayName")
	}
	return nil
}

// emitWithAuthor emits the item that holds a post, after its author if they are new.
// Most of a site's users wrote nothing, and are never sent.
func (r *reader) emitWithAuthor(post *communityv1.PostRecord, userID, displayName string, item importer.Item) error {
	// A deleted account leaves only a name, or not even that.
	post.AuthorId = cmp.Or(userID, "name-"+importer.Digest(displayName))
	if !r.authorsSent[post.GetAuthorId()] {
		r.authorsSent[post.GetAuthorId()] = true
		placeholder := "Anonymous"
		if userID != "" {
			placeholder = "user" + userID
		}
		if err := r.emit(importer.Author(post.GetAuthorId(), cmp.Or(r.names[userID], displayName), placeholder, "")); err != nil {
			return err
		}
	}
	return r.emit(item)
}
