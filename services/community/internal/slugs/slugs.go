// Package slugs gives topics and articles slugs that are unique in their community.
package slugs

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"github.com/gosimple/slug"

	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// maxBaseLength is the longest that a slug can be, without the number that makes it unique.
const maxBaseLength = 80

// ForTopics returns an unused slug for each title, in order.
func ForTopics(ctx context.Context, tx *write.Tx, titles ...string) ([]string, error) {
	return allocateSlugs(titles, "topic", func(bases []string) ([]string, error) {
		return tx.ListTakenTopicSlugs(ctx, bases, tx.Caller.CommunityID())
	})
}

// ForArticles returns an unused slug for each title, in order.
func ForArticles(ctx context.Context, tx *write.Tx, titles ...string) ([]string, error) {
	return allocateSlugs(titles, "article", func(bases []string) ([]string, error) {
		return tx.ListTakenArticleSlugs(ctx, bases, tx.Caller.CommunityID())
	})
}

// RestoreArticle gives a restored article a slug, if its own has been erased.
// It gets its old slug back if that was the preferred one or was derived from this title.
func RestoreArticle(ctx context.Context, tx *write.Tx, id, title, preferred string) error {
	unused, err := ForArticles(ctx, tx, title)
	if err != nil {
		return err
	}
	base := slugBase(title, "article")
	guesses := []string{preferred, base}
	for number := 2; guesses[len(guesses)-1] != unused[0]; number++ {
		guesses = append(guesses, base+"-"+strconv.Itoa(number))
	}
	return tx.ReplaceErasedSlug(ctx, db.ReplaceErasedSlugParams{
		CommunityID: tx.Caller.CommunityID(),
		ID:          id,
		Guesses:     guesses,
		Unused:      unused[0],
	})
}

func allocateSlugs(titles []string, noun string, listTaken func(bases []string) ([]string, error)) ([]string, error) {
	bases := make([]string, len(titles))
	for i, title := range titles {
		bases[i] = slugBase(title, noun)
	}
	taken := map[string]bool{}
	checked := map[string]bool{}
	// An erased slug is found only by an exact lookup, so loop until every chosen slug has been looked up.
	for slugs := bases; ; slugs = numberSlugs(bases, taken) {
		unchecked := slices.DeleteFunc(write.Distinct(slugs), func(candidate string) bool { return checked[candidate] })
		if len(unchecked) == 0 {
			return slugs, nil
		}
		inUse, err := listTaken(unchecked)
		if err != nil {
			return nil, err
		}
		for _, candidate := range unchecked {
			checked[candidate] = true
		}
		for _, used := range inUse {
			taken[used] = true
		}
	}
}

// numberSlugs gives each base the lowest number that makes it free.
func numberSlugs(bases []string, taken map[string]bool) []string {
	slugs := slices.Clone(bases)
	chosen := map[string]bool{}
	lastNumber := map[string]int{}
	for i, base := range bases {
		// A slug shaped like an id would be looked up as one.
		for taken[slugs[i]] || chosen[slugs[i]] || uuid.Validate(slugs[i]) == nil {
			lastNumber[base] = max(lastNumber[base], 1) + 1
			slugs[i] = base + "-" + strconv.Itoa(lastNumber[base])
		}
		chosen[slugs[i]] = true
	}
	return slugs
}

// slugBase falls back on the noun for a title that has no letters.
func slugBase(title, noun string) string { return cmp.Or(Shorten(slug.Make(title)), noun) }

// Shorten cuts a long slug at the end of a word.
func Shorten(base string) string {
	if len(base) > maxBaseLength {
		base = base[:maxBaseLength]
		if lastWord := strings.LastIndexByte(base, '-'); lastWord > 0 {
			base = base[:lastWord]
		}
	}
	return base
}
