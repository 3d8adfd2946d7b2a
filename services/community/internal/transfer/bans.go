package transfer

import (
	"context"

	"github.com/google/uuid"

	"github.com/hamlet/hamlet/internal/api/eventtype"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/events"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/offboarding"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// account is an account that an imported ban may apply to.
type account = db.FindBannedAccountsRow

// loadAccounts looks up the batch's bans at once, since an address's hash has no index.
func (b *batch) loadAccounts(ctx context.Context, records []*communityv1.Record) error {
	query := db.FindBannedAccountsParams{CommunityID: b.communityID, Operator: b.tx.Caller.GetOperator()}
	for _, record := range records {
		if record.GetBan() == nil {
			continue
		}
		query.EmailHashes = append(query.EmailHashes, record.GetBan().GetEmailHash())
		if id, err := uuid.Parse(record.GetId()); err == nil {
			query.IDs = append(query.IDs, id.String())
		}
	}
	if len(query.EmailHashes) == 0 {
		return nil
	}
	rows, err := b.tx.FindBannedAccounts(ctx, query)
	for _, row := range rows {
		b.accounts[row.ID] = row
		if row.EmailHash != "" {
			b.accounts[row.EmailHash] = row
		}
	}
	return err
}

func (b *batch) createBan(ctx context.Context, userID string, ban *communityv1.BanRecord) (string, error) {
	person, found := b.accounts[userID]
	if !found {
		person, found = b.accounts[ban.GetEmailHash()]
	}
	until := nullable.Time(ban.GetUntil())
	switch {
	case until != nil && until.Before(b.now):
		return "", omission("has ended")
	case found && authz.ParseRole(person.Role) >= authz.Admin:
		return "", omission("is of an admin or an owner of this community, whom an import never bans")
	case found:
		b.tx.Audit(ctx, eventtype.MemberBanned, person.ID, write.Details{"source": b.source})
		if err := offboarding.Person(ctx, b.tx, person.ID); err != nil {
			return "", err
		}
		return person.ID, b.tx.RestoreBan(ctx, db.RestoreBanParams{
			CommunityID: b.communityID,
			UserID:      person.ID,
			BannedBy:    b.tx.Caller.GetActorId(),
			Reason:      ban.GetReason(),
			Until:       until,
			CreatedAt:   b.orNow(ban.GetCreatedAt()),
		})
	case ban.GetEmailHash() == "":
		return "", refusal("is of someone who has no account here, and no address to be known by")
	}
	return events.NewID(), b.tx.RestorePendingBan(ctx, db.RestorePendingBanParams{
		CommunityID: b.communityID,
		EmailHash:   ban.GetEmailHash(),
		BannedBy:    b.tx.Caller.GetActorId(),
		Reason:      ban.GetReason(),
		Until:       until,
		CreatedAt:   b.orNow(ban.GetCreatedAt()),
	})
}

// syncBan applies a ban that has been set again at its source.
func (b *batch) syncBan(ctx context.Context, own key, record *communityv1.Record) (status, error) {
	id, err := b.createBan(ctx, record.GetId(), record.GetBan())
	if err != nil {
		return skipped, err
	}
	b.saveRevision(own, id, record)
	return updated, nil
}
