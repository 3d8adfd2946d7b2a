package transfer

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/eventtype"
	"github.com/hamlet/hamlet/internal/api/input"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/text/secrets"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

func (s *Service) Import(ctx context.Context, req *communityv1.ImportRequest) (*communityv1.ImportResponse, error) {
	// Validate before the transaction starts, since it blocks other writes to the community.
	outcomes := make([]*communityv1.RecordOutcome, len(req.GetRecords()))
	found := make([][]*draftsv1.Secret, len(outcomes))
	var valid []*communityv1.Record
	for i, record := range req.GetRecords() {
		if err := input.Check(record); err != nil {
			outcomes[i] = &communityv1.RecordOutcome{Status: string(skipped), Reason: apierr.From(err).Message, Missing: true}
			continue
		}
		valid = append(valid, record)
		if authz.CallerFrom(ctx).GetCommunity().GetSecrets() != secrets.Off {
			title, content := textOf(record)
			found[i] = append(secrets.InField("title", title), secrets.InField("content", content)...)
		}
	}
	response, err := write.Returning(ctx, s.writer, func(tx *write.Tx) (*communityv1.ImportResponse, error) {
		b := newBatch(tx, req, s.imageQuota)
		if err := b.load(ctx, valid); err != nil {
			return nil, err
		}
		for i, record := range req.GetRecords() {
			if outcomes[i] != nil {
				continue
			}
			result, err := b.add(ctx, record)
			if _, isUnknown := errors.AsType[unknownReference](err); isUnknown && req.GetDryRun() {
				result, err = created, nil
			}
			outcome, err := outcomeOf(result, err)
			if err != nil {
				return nil, err
			}
			outcomes[i] = outcome
			if status(outcome.GetStatus()) != skipped {
				outcome.Secrets = found[i]
				tx.Publishes(textOf(record))
			}
			b.changes.count(record, status(outcome.GetStatus()))
		}
		if req.GetDryRun() {
			return nil, errDryRun
		}
		if len(b.changes) == 0 {
			version, err := tx.GetContentVersion(ctx, tx.Caller.CommunityID())
			if err != nil {
				return nil, err
			}
			return &communityv1.ImportResponse{Outcomes: outcomes, ContentVersion: version}, tx.Unchanged()
		}
		tx.Announce(ctx, eventtype.ContentImported, &eventsv1.Subject{Id: tx.Caller.CommunityID()}, b.changes.details(b.source))
		return &communityv1.ImportResponse{Outcomes: outcomes, ContentVersion: tx.Version()}, b.store(ctx)
	})
	if errors.Is(err, errDryRun) {
		return &communityv1.ImportResponse{Outcomes: outcomes}, nil
	}
	return response, err
}

var errDryRun = errors.New("a dry run is rolled back")

// tally counts a batch's changes under names such as "reply.created".
type tally map[string]int

func (t tally) count(record *communityv1.Record, outcome status) {
	if outcome == unchanged || outcome == skipped {
		return
	}
	message := record.ProtoReflect()
	noun := message.WhichOneof(message.Descriptor().Oneofs().ByName("kind")).Name()
	t[strings.TrimSuffix(string(noun), "_removal")+"."+string(outcome)]++
}

func (t tally) details(source string) write.Details {
	details := write.Details{"source": source}
	for change, count := range t {
		details[change] = strconv.Itoa(count)
	}
	return details
}
