package write

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"github.com/gosimple/slug"
)

const longestSlugBase = 80

// TopicSlugs returns an unused slug for each title, in order.
func (tx *Tx) TopicSlugs(ctx context.Context, titles ...string) ([]string, error) {
	return allocateSlugs(titles, "topic", func(bases []string) ([]string, error) {
		return tx.ListTakenTopicSlugs(ctx, bases, tx.Caller.CommunityID())
	})
}

// ArticleSlugs returns an unused slug for each title, in order.
func (tx *Tx) ArticleSlugs(ctx context.Context, titles ...string) ([]string, error) {
	return allocateSlugs(titles, "article", func(bases []string) ([]string, error) {
		return tx.ListTakenArticleSlugs(ctx, bases, tx.Caller.CommunityID())
	})
}

func allocateSlugs(titles []string, noun string, listTaken func(bases []string) ([]string, error)) ([]string, error) {
	slugs := make([]string, len(titles))
	for i, title := range titles {
		slugs[i] = slugBase(title, noun)
	}
	inUse, err := listTaken(Distinct(slugs))
	if err != nil {
		return nil, err
	}
	taken := make(map[string]bool, len(inUse)+len(slugs))
	for _, used := range inUse {
		taken[used] = true
	}
	lastNumber := map[string]int{}
	for i, base := range slugs {
		// A slug shaped like an id would be looked up as one.
		for taken[slugs[i]] || uuid.Validate(slugs[i]) == nil {
			lastNumber[base] = max(lastNumber[base], 1) + 1
			slugs[i] = base + "-" + strconv.Itoa(lastNumber[base])
		}
		taken[slugs[i]] = true
	}
	return slugs, nil
}

// slugBase falls back on the noun for a title that has no letters.
func slugBase(title, noun string) string {
	base := slug.Make(title)
	if len(base) > longestSlugBase {
		base = base[:longestSlugBase]
		if lastWord := strings.LastIndexByte(base, '-'); lastWord > 0 {
			base = base[:lastWord]
		}
	}
	return cmp.Or(base, noun)
}
