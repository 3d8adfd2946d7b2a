package analysis

import (
	"maps"
	"slices"
	"testing"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestTheSettingOffersExactlyTheLanguagesThatAreKnown(t *testing.T) {
	t.Parallel()
	for _, request := range []proto.Message{&communityv1.CreateCommunityRequest{}, &communityv1.UpdateCommunityRequest{}} {
		options := request.ProtoReflect().Descriptor().Fields().ByName("language").Options()
		rules, _ := proto.GetExtension(options, validate.E_Field).(*validate.FieldRules)
		var offered []Language
		for _, name := range rules.GetString().GetIn() {
			offered = append(offered, Language(name))
		}
		assert.Equal(t, slices.Sorted(maps.Keys(grammars)), offered)
	}
}

func TestEachLanguageHasItsOwnStopWords(t *testing.T) {
	t.Parallel()
	for language, text := range map[Language]string{
		"french":  "à la",
		"german":  "für die",
		"russian": "и the",
		"arabic":  "إلى",
		"klingon": "the",
	} {
		assert.True(t, AllStopWords(language.Words(text)), language)
	}
	assert.False(t, AllStopWords(English.Words("die")))
}

// FuzzAnalyse checks what the index and snippets rely on, in every language.
func FuzzAnalyse(f *testing.F) {
	for _, seed := range []string{"a-b-c-d Wi-Fi 1.5GB 0x1F getURLs", "إعدادات ـ ٤", "İı Ёлки-палки கணினிகள் bhfuil", "aͺB x\xffY"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for language := range grammars {
			analysed := language.Analyse(text)
			for _, word := range slices.Concat(analysed.Words, analysed.Variants()) {
				require.NotEmpty(t, word.Term, "%s: %+q", language, text)
				require.True(t, word.Start < word.End && word.End <= len(text), "%s: %+v in %+q", language, word, text)
			}
			for _, spelling := range language.Spellings(text) {
				require.NotEmpty(t, spelling)
			}
		}
	})
}
