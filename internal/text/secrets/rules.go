package secrets

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"

	ahocorasick "github.com/BobuSumisu/aho-corasick"
	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"
)

//go:embed rules.toml
var ownRules string

// forProse adapts the patterns of gitleaks. The start of a variable's name is dropped, since matching it takes most of the time.
// And a secret in a sentence may be followed by punctuation.
var forProse = strings.NewReplacer(
	`[\w.-]{0,50}?`, ``,
	`(?:[\x60'"\s;]|\\[nr]|$)`, `(?:[\x60'"\s;,.?!)*&:\]>}]|\\[nr]|$)`,
)

// multiline has the rules that are given a whole text, and not just what is near their keywords.
var multiline = []string{"private-key", "cut-private-key", "kubernetes-secret-yaml", "curl-auth-header", "curl-auth-user"}

type ruleSet struct {
	// rules has Hamlet's own first.
	rules      []config.Rule
	allowlists []*config.Allowlist
	keywords   *ahocorasick.Trie
	// ruleOf has the index of the rule that each keyword belongs to.
	ruleOf map[string][]int
}

// loadRules is lazy, so that a command that scans nothing does not compile them.
var loadRules = sync.OnceValue(func() ruleSet {
	set := ruleSet{ruleOf: map[string][]int{}}
	for _, source := range []string{ownRules, forProse.Replace(config.DefaultConfig)} {
		parsed := mustParse(source)
		set.allowlists = append(set.allowlists, parsed.Allowlists...)
		for _, rule := range parsed.GetOrderedRules() {
			// A rule for one type of file would be too eager on all text.
			if rule.Path != nil && !slices.Contains(multiline, rule.RuleID) {
				continue
			}
			for _, keyword := range rule.Keywords {
				set.ruleOf[keyword] = append(set.ruleOf[keyword], len(set.rules))
			}
			set.rules = append(set.rules, rule)
		}
	}
	set.keywords = ahocorasick.NewTrieBuilder().AddStrings(slices.Collect(maps.Keys(set.ruleOf))).Build()
	return set
})

// mustParse is only given rules that are compiled in.
func mustParse(source string) config.Config {
	var raw config.ViperConfig
	if err := toml.Unmarshal([]byte(source), &raw); err != nil {
		panic(err)
	}
	raw.MinVersion = "" // It would be compared with the version of the gitleaks command, and the result logged.
	parsed, err := raw.Translate()
	if err != nil {
		panic(err)
	}
	// A copy lacks the table that gitleaks builds of the stop words, which takes 10 MB and is needed only for a match.
	for _, rule := range parsed.Rules {
		for i, a := range rule.Allowlists {
			rule.Allowlists[i] = &config.Allowlist{
				MatchCondition: a.MatchCondition, Paths: a.Paths, RegexTarget: a.RegexTarget, Regexes: a.Regexes, StopWords: a.StopWords,
			}
		}
	}
	return parsed
}
