package importer

import (
	"context"
	"net/http"
	"net/url"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// MaxSampleTopics is how many topics the server looks up at once.
const MaxSampleTopics = 20

// findSource returns the name of an earlier import that has at least half of the sample topics, or else the source's own name.
func (d Destination) findSource(ctx context.Context, description Description) (string, error) {
	if len(description.SampleTopics) == 0 {
		return description.Name, nil
	}
	samples := map[string]*communityv1.ImportedTopic{}
	query := url.Values{}
	for _, sample := range description.SampleTopics {
		samples[sample.GetRecordId()] = sample
		query.Add("record_ids", sample.GetRecordId())
	}
	found := &communityv1.FindImportedTopicsResponse{}
	if err := d.Server.call(ctx, http.MethodGet, d.path("/import/topics?"+query.Encode()), nil, found); err != nil {
		return "", err
	}
	best := description.Name
	matches := map[string]int{}
	for _, topic := range found.GetTopics() {
		source := topic.GetSource()
		if source == description.Name {
			return source, nil
		}
		if isSameTopic(samples[topic.GetRecordId()], topic) {
			matches[source]++
		}
		if matches[source] > matches[best] && 2*matches[source] >= len(samples) {
			best = source
		}
	}
	return best, nil
}

// isSameTopic compares two topics with the same record id, by date and by URL where those are known.
// Text gets edited, so it is compared only as a last resort.
func isSameTopic(a, b *communityv1.ImportedTopic) bool {
	switch {
	case a.GetCreatedAt() != nil && a.GetCreatedAt().GetSeconds() != b.GetCreatedAt().GetSeconds():
		return false
	case a.GetUrl() != "" && b.GetUrl() != "":
		return a.GetUrl() == b.GetUrl()
	default:
		return a.GetCreatedAt() != nil || a.GetRevision() == b.GetRevision()
	}
}
