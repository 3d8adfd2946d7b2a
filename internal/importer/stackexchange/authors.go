package stackexchange

import (
	"cmp"

	"github.com/hamlet/hamlet/internal/importer"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func (r *reading) user(_ int, user row) error {
	if user.damage != nil {
		return r.skip(Authors, user, user.damage)
	}
	if id := user.get("Id"); id != "" {
		r.names[id] = user.get("DisplayName")
	}
	return nil
}

// signed emits the item that holds a post, after its author if they are new.
// Most of a site's users wrote nothing, and are never sent.
func (r *reading) signed(post *communityv1.PostRecord, userID, displayName string, item importer.Item) error {
	// A deleted account leaves only a name, or not even that.
	post.AuthorId = cmp.Or(userID, "name-"+importer.Digest(displayName))
	if !r.authorsSent[post.GetAuthorId()] {
		r.authorsSent[post.GetAuthorId()] = true
		standIn := "Anonymous"
		if userID != "" {
			standIn = "user" + userID
		}
		author := authorRecord(post.GetAuthorId(), cmp.Or(r.names[userID], displayName))
		// A name that is missing or cannot be shown must not cost its posts.
		if importer.Check(author) != nil {
			author = authorRecord(post.GetAuthorId(), standIn)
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
