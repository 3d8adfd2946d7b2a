package transfer

import (
	"github.com/hamlet/hamlet/internal/platform/events"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

func (b *batch) createFlag(flag *communityv1.FlagRecord) (string, error) {
	reporterID, err := b.find(key{authorKind, flag.GetReporterId()}, "its reporter")
	if err != nil {
		return "", err
	}
	authorID, err := b.find(key{authorKind, flag.GetAuthorId()}, "the author of what it flags")
	if err != nil {
		return "", err
	}
	row := db.CopyFlagsParams{
		ID:          events.NewID(),
		CommunityID: b.communityID,
		ReporterID:  reporterID,
		AuthorID:    authorID,
		TargetType:  flag.GetTargetType(),
		Reason:      flag.GetReason(),
		Details:     flag.GetDetails(),
		Status:      "open",
		CreatedAt:   b.orNow(flag.GetCreatedAt()),
	}
	row.TargetID, err = b.findFlagged(flag, authorID)
	if err != nil {
		return "", err
	}
	if flag.GetResolvedById() != "" {
		resolverID, err := b.find(key{authorKind, flag.GetResolvedById()}, "its resolver")
		if err != nil {
			return "", err
		}
		row.Status = "resolved"
		row.Note = flag.GetNote()
		row.ResolvedBy = &resolverID
		row.ResolvedAt = new(b.orNow(flag.GetResolvedAt()))
	} else if post, listed := b.posts[row.TargetID]; listed && !post.deleted || flag.GetArticleId() != "" {
		row.Title = flag.GetTitle()
		row.Content = flag.GetContent()
	}
	b.newFlags = append(b.newFlags, row)
	return row.ID, nil
}

// findFlagged returns an unused id for what an export lacks, which the queue then shows as deleted.
func (b *batch) findFlagged(flag *communityv1.FlagRecord, authorID string) (string, error) {
	switch {
	case flag.GetTargetType() == "user":
		return authorID, nil
	case flag.GetTargetType() == "article" && flag.GetArticleId() != "":
		return b.find(key{articleKind, flag.GetArticleId()}, "the article that it flags")
	case flag.GetTargetType() == "message" || flag.GetPostId() == "":
		return events.NewID(), nil
	default:
		return b.find(key{postKind, flag.GetPostId()}, "the post that it flags")
	}
}

// syncFlag resolves a flag as its source has, unless it is resolved here already.
func (b *batch) syncFlag(own key, record *communityv1.Record) (status, error) {
	flag := record.GetFlag()
	id := b.imported[own].id
	if flag.GetResolvedById() == "" {
		return unchanged, nil
	}
	resolverID, err := b.find(key{authorKind, flag.GetResolvedById()}, "its resolver")
	if err != nil {
		return skipped, err
	}
	b.resolvedFlags = append(b.resolvedFlags, db.ResolveImportedFlagParams{
		CommunityID: b.communityID,
		ID:          id,
		Note:        flag.GetNote(),
		ResolvedBy:  resolverID,
		ResolvedAt:  b.orNow(flag.GetResolvedAt()),
	})
	b.saveRevision(own, id, record)
	return updated, nil
}
