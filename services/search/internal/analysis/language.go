package analysis

import (
	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/finnish"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/hungarian"
	"github.com/blevesearch/snowballstem/irish"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/norwegian"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/romanian"
	"github.com/blevesearch/snowballstem/russian"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/swedish"
	"github.com/blevesearch/snowballstem/tamil"
	"github.com/blevesearch/snowballstem/turkish"
)

// Language is a value of the community's language setting. An empty or unknown one is treated as English.
type Language string

// English is the default.
const English Language = "english"

// grammar is what differs between languages.
type grammar struct {
	stemmer func(*snowballstem.Env) bool
	// isStopWord takes a folded word.
	isStopWord func(word string) bool
	// nonLatin is set if the language is not written in Latin letters. Its ASCII words are then analysed as English.
	nonLatin bool
}

var grammars = map[Language]*grammar{
	"arabic":     {stemmer: arabic.Stem, isStopWord: stopWordsOf("arabic"), nonLatin: true},
	"danish":     {stemmer: danish.Stem, isStopWord: stopWordsOf("danish")},
	"dutch":      {stemmer: dutch.Stem, isStopWord: stopWordsOf("dutch")},
	English:      {stemmer: english.Stem, isStopWord: stopWordsOf("english")},
	"finnish":    {stemmer: finnish.Stem, isStopWord: stopWordsOf("finnish")},
	"french":     {stemmer: french.Stem, isStopWord: stopWordsOf("french")},
	"german":     {stemmer: german.Stem, isStopWord: stopWordsOf("german")},
	"hungarian":  {stemmer: hungarian.Stem, isStopWord: stopWordsOf("hungarian")},
	"irish":      {stemmer: irish.Stem, isStopWord: stopWordsOf("irish")},
	"italian":    {stemmer: italian.Stem, isStopWord: stopWordsOf("italian")},
	"norwegian":  {stemmer: norwegian.Stem, isStopWord: stopWordsOf("norwegian")},
	"portuguese": {stemmer: portuguese.Stem, isStopWord: stopWordsOf("portuguese")},
	"romanian":   {stemmer: romanian.Stem, isStopWord: stopWordsOf("romanian")},
	"russian":    {stemmer: russian.Stem, isStopWord: stopWordsOf("russian"), nonLatin: true},
	"spanish":    {stemmer: spanish.Stem, isStopWord: stopWordsOf("spanish")},
	"swedish":    {stemmer: swedish.Stem, isStopWord: stopWordsOf("swedish")},
	"tamil":      {stemmer: tamil.Stem, isStopWord: func(string) bool { return false }, nonLatin: true},
	"turkish":    {stemmer: turkish.Stem, isStopWord: stopWordsOf("turkish")},
}

func (l Language) grammar() *grammar {
	if known, ok := grammars[l]; ok {
		return known
	}
	return grammars[English]
}

func (g *grammar) stem(word string) string {
	env := snowballstem.NewEnv(word)
	g.stemmer(env)
	return env.Current()
}
