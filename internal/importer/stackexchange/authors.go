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
		author := authorRecord(post.GetAuthorId(), cmp.Or(r.names[userID], displayName))
		// Use a placeholder for a missing or invalid name, so that the author's posts are still imported.
		if importer.Check(author) != nil {
			author = authorRecord(post.GetAuthorId(), placeholder)
		}
		if err := r.emit(importer.Item{Noun: Authors, Label: "that of " + item.Label, Record: author}); err != nil {
			return err
		}
	}
	return r.emit(item)
}

func authorRecord(id, name string) *communityv1.Record {
	return &communityv1.Record{Id: id, Kind: &communityv1.Record_Author{Author: &communityv1.AuthorRecord{Name: name}}}
}
