package importer

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/input"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

const (
	communitiesPath = "/api/v1/communities"

	indexPollInterval = 50 * time.Millisecond
	// The wait for search fails if the index makes no progress for this long.
	indexStallTimeout = 2 * time.Minute
)

// CommunityPath is the REST path of a community.
func CommunityPath(slug string) string { return communitiesPath + "/" + url.PathEscape(slug) }

func (d Destination) path(below string) string { return CommunityPath(d.Community) + below }

// prepare returns the community, and creates it if it is missing.
func (d Destination) prepare(ctx context.Context, source Description) (*communityv1.Community, error) {
	origin := source.Origin
	community := &communityv1.Community{}
	err := d.Server.call(ctx, http.MethodGet, d.path(""), nil, community)
	if apierr.Is(err, apierr.NotFound) {
		create := &communityv1.CreateCommunityRequest{
			Slug:           d.Community,
			Name:           origin.GetName(),
			Description:    origin.GetDescription(),
			Language:       origin.GetLanguage(),
			PersonalAgents: origin.GetPersonalAgents(),
			Secrets:        origin.GetSecrets(),
		}
		if origin != nil {
			create.RecordQuestions = origin.RecordQuestions
		}
		if d.Public {
			create.Visibility = "public"
		}
		if d.DryRun {
			return &communityv1.Community{Visibility: create.GetVisibility()}, input.Check(create)
		}
		err = d.Server.call(ctx, http.MethodPost, communitiesPath, create, community)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("open or create the community %q: %w", d.Community, err)
	case origin.GetId() == community.GetId():
		return nil, fmt.Errorf("this export was made from %q itself, and would double its content: name another community", d.Community)
	case origin != nil && origin.GetVisibility() != "public" && community.GetVisibility() == "public" && !d.Public:
		return nil, fmt.Errorf("this export is of a private community, and %q is public: pass --public to publish it there", d.Community)
	case source.Private && community.GetVisibility() == "public" && !d.Public:
		return nil, fmt.Errorf("this source may be private, and %q is public: pass --public to publish it there", d.Community)
	case d.Category == "":
		return community, nil
	}
	return community, d.checkCategory(ctx)
}

func (d Destination) categorise(record *communityv1.Record) {
	if topic := record.GetTopic(); topic != nil {
		topic.Category = cmp.Or(d.Category, topic.GetCategory())
	}
	if article := record.GetArticle(); article != nil {
		article.Category = cmp.Or(d.Category, article.GetCategory())
	}
}

func (d Destination) checkCategory(ctx context.Context) error {
	list := &communityv1.ListCategoriesResponse{}
	if err := d.Server.call(ctx, http.MethodGet, d.path("/categories"), nil, list); err != nil {
		return err
	}
	var slugs []string
	for _, category := range list.GetCategories() {
		if strings.EqualFold(category.GetSlug(), strings.TrimSpace(d.Category)) {
			return nil
		}
		slugs = append(slugs, category.GetSlug())
	}
	return fmt.Errorf("the community has no category %q, only %s", d.Category, strings.Join(slugs, ", "))
}

// awaitIndex returns once search has reached a content version.
func (d Destination) awaitIndex(ctx context.Context, version int64) error {
	var reached int64
	for movedAt := time.Now(); time.Since(movedAt) < indexStallTimeout; {
		status := &searchv1.IndexStatus{}
		if err := d.Server.call(ctx, http.MethodGet, d.path("/search/status"), nil, status); err != nil {
			return fmt.Errorf("the content is stored, and may not be searchable yet: %w", err)
		}
		if status.GetIndexedVersion() >= version {
			return nil
		}
		if status.GetIndexedVersion() != reached {
			reached = status.GetIndexedVersion()
			movedAt = time.Now()
		}
		time.Sleep(indexPollInterval)
	}
	return fmt.Errorf("the content is stored, but search has been stuck at version %d of %d for %s: see the search service's log",
		reached, version, indexStallTimeout)
}
