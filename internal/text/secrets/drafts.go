package secrets

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
)

// The values of a community's setting `secrets`.
const (
	Hold   = "hold"
	Reject = "reject"
	Off    = "off"
)

// maxListed bounds what is said of one field. Masking has no limit.
const maxListed = 20

// InField says where a text has secrets, without quoting them.
func InField(field, text string) (listed []*draftsv1.Secret) {
	found := Find(text)
	for _, finding := range found[:min(len(found), maxListed)] {
		before := text[:finding.Start]
		listed = append(listed, &draftsv1.Secret{
			Field:  field,
			Kind:   finding.Kind,
			Line:   int32(1 + strings.Count(before, "\n")),
			Column: int32(1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])),
		})
	}
	return listed
}

// InDraft says where a draft has secrets.
func InDraft(draft *draftsv1.Draft) []*draftsv1.Secret {
	listed := slices.Concat(
		InField("title", draft.GetTitle()),
		InField("tags", strings.Join(draft.GetTags(), "\n")),
		InField("content", draft.GetContent()),
		InField("solution", draft.GetSolution()))
	for _, name := range slices.Sorted(maps.Keys(draft.GetArguments())) {
		listed = append(listed, InField(name, draft.GetArguments()[name])...)
	}
	return listed
}

// MaskerOfDraft knows the secrets in all of a draft's fields.
func MaskerOfDraft(draft *draftsv1.Draft) Masker {
	return MaskerOf(
		slices.AppendSeq([]string{draft.GetTitle(), draft.GetContent(), draft.GetSolution()}, maps.Values(draft.GetArguments()))...,
	)
}

// MaskDraft masks a draft's secrets in place, and drops a tag that is one.
func MaskDraft(draft *draftsv1.Draft) {
	masker := MaskerOfDraft(draft)
	for _, text := range []*string{draft.Title, &draft.Content, draft.Solution} { //nolint:protogetter // They are changed in place.
		if text != nil {
			*text = masker.Mask(*text)
		}
	}
	draft.Tags = slices.DeleteFunc(draft.GetTags(), func(tag string) bool { return masker.Mask(tag) != tag })
	for name, value := range draft.GetArguments() {
		draft.Arguments[name] = masker.Mask(value)
	}
}

// Refusal follows a field's name in the error of a community that rejects secrets.
func Refusal(secret *draftsv1.Secret) string {
	return fmt.Sprintf("must not have a secret, and line %d seems to have one (%s): put %s in its place",
		secret.GetLine(), secret.GetKind(), Redacted)
}
