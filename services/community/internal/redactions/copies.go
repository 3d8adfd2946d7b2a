package redactions

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/erasure"
	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// plainCopies has the other columns in which people write, by table.
var plainCopies = map[string][]string{
	"revisions":    {"title", "content"},
	"flags":        {"title", "content", "reason", "details", "note"},
	"messages":     {"content"},
	"notices":      {"title"},
	"bans":         {"reason"},
	"pending_bans": {"reason"},
	"categories":   {"name", "description"},
	"groups":       {"name"},
	"receipts":     {"idempotency_key"},
	"communities":  {"name", "description"},
}

// apply makes this service's pass.
func (r *replacements) apply(ctx context.Context, tx *write.Tx) error {
	for _, step := range []func(context.Context, *write.Tx) error{r.changeSlugs, r.inContent, r.inAuthors, r.inPlainCopies, r.inResults} {
		if err := step(ctx, tx); err != nil {
			return err
		}
	}
	community := tx.Caller.CommunityID()
	if err := tx.RedactRatingsAndWatches(
		ctx, db.RedactRatingsAndWatchesParams{CommunityID: community, Olds: r.olds, News: r.news},
	); err != nil {
		return err
	}
	if err := tx.AllowRedactingTheAuditLog(ctx); err != nil {
		return err
	}
	return tx.RedactAuditEntries(
		ctx, db.RedactAuditEntriesParams{CommunityID: community, Olds: r.olds, News: r.news, Named: erasure.NamedDetails},
	)
}

func (r *replacements) inContent(ctx context.Context, tx *write.Tx) error {
	community := tx.Caller.CommunityID()
	topics, err := tx.RedactTopics(ctx, db.RedactTopicsParams{CommunityID: community, Olds: r.olds, News: r.news})
	if err != nil {
		return err
	}
	if err := tx.StampThreads(ctx, db.StampThreadsParams{CommunityID: community, TopicIds: topics, Version: tx.Version()}); err != nil {
		return err
	}
	posts, err := tx.RedactPosts(ctx, db.RedactPostsParams{CommunityID: community, Olds: r.olds, News: r.news, Version: tx.Version()})
	if err != nil {
		return err
	}
	articles, err := tx.RedactArticles(ctx, db.RedactArticlesParams{
		CommunityID: community, Olds: r.olds, News: r.news, Version: tx.Version(),
	})
	if err != nil {
		return err
	}
	return tx.DeleteRevisionsOfPresentText(ctx, slices.Concat(topics, posts, articles))
}

// inAuthors renames the community's agents and imported authors. A person's name is not the community's to change.
func (r *replacements) inAuthors(ctx context.Context, tx *write.Tx) error {
	community := tx.Caller.CommunityID()
	renamed, err := tx.RedactAuthors(ctx, db.RedactAuthorsParams{CommunityID: community, Olds: r.olds, News: r.news})
	if err != nil {
		return err
	}
	for _, id := range renamed {
		if err := tx.StampAuthorsContent(
			ctx, db.StampAuthorsContentParams{CommunityID: community, AuthorID: id, Version: tx.Version()},
		); err != nil {
			return err
		}
	}
	return nil
}

func (r *replacements) inPlainCopies(ctx context.Context, tx *write.Tx) error {
	for table, columns := range plainCopies {
		key := "community_id"
		if table == "communities" {
			key = "id"
		}
		assignments := make([]string, len(columns))
		for i, column := range columns {
			assignments[i] = fmt.Sprintf("%s = redacted(%[1]s, $2, $3)", column)
		}
		statement := fmt.Sprintf(`UPDATE %s SET %s WHERE %s = $1 AND has_any(concat_ws(E'\n', %s), $2)`,
			table, strings.Join(assignments, ", "), key, strings.Join(columns, ", "))
		if _, err := tx.Conn.Exec(ctx, statement, tx.Caller.CommunityID(), r.olds, r.news); err != nil {
			return fmt.Errorf("redact %s: %w", table, err)
		}
	}
	return nil
}

// inResults redacts the stored results of writes, in receipts and in settlements.
func (r *replacements) inResults(ctx context.Context, tx *write.Tx) error {
	community := tx.Caller.CommunityID()
	rows, err := tx.ListResultsHaving(ctx, community, r.olds)
	if err != nil {
		return err
	}
	for _, row := range rows {
		result, settlement := &draftsv1.Published{}, &eventsv1.Settlement{}
		var stored proto.Message = settlement
		if row.IsReceipt {
			stored = result
		}
		if err := proto.Unmarshal(row.Encoded, stored); err != nil {
			return fmt.Errorf("decode a result: %w", err)
		}
		r.asRedaction().FromResult(result)
		r.asRedaction().FromResult(settlement.GetResult())
		encoded, err := proto.Marshal(stored)
		switch {
		case err != nil:
			return fmt.Errorf("encode a result: %w", err)
		case row.IsReceipt:
			err = tx.ReplaceReceiptResult(ctx, db.ReplaceReceiptResultParams{CommunityID: community, ID: row.ID, Result: encoded})
		default:
			err = tx.ReplaceSettlement(ctx, db.ReplaceSettlementParams{CommunityID: community, ApprovalID: row.ID, Settlement: encoded})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
