package verdict

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
	"github.com/hamlet/hamlet/services/search/internal/framing"
	"github.com/hamlet/hamlet/services/search/internal/rank"
	"github.com/hamlet/hamlet/services/search/internal/spelling"
)

// In a tiny community every word that occurs at all looks frequent,
// so IDF is computed as if there were this many more documents.
const unseenDocuments = 1000

// Question is an analysed question, with the statistics of the corpus that is searched.
type Question struct {
	// Whole is the full text. Ask is what [framing.Ask] reduces it to.
	Whole, Ask Text
	// Corpus covers the terms of the question, and of the threads' titles.
	Corpus rank.Corpus

	language analysis.Language
}

// NewQuestion reads a question, without its framing.
func NewQuestion(language analysis.Language, text string, corpus rank.Corpus) Question {
	whole := analyse(language, framing.Strip(text))
	q := Question{Whole: whole, Ask: whole, Corpus: corpus, language: language}
	if ask := framing.Ask(text); ask != text {
		q.Ask = analyse(language, framing.Strip(ask))
	}
	return q
}

func (q Question) idf(term string) float64 {
	q.Corpus.Documents += unseenDocuments
	return q.Corpus.IDF(term)
}

// coverage is the IDF-weighted share of the words that are present.
func (q Question) coverage(words []analysis.Word, present terms) float64 {
	var found, total float64
	for _, word := range words {
		weight := q.idf(word.Term)
		total += weight
		if present[word.Term] {
			found += weight
		}
	}
	if total == 0 {
		return 0
	}
	return found / total
}

// maxIDF is the highest IDF among the words, scaled so that a word that no document has is 1.
func (q Question) maxIDF(words []analysis.Word) (highest float64) {
	for _, word := range words {
		highest = max(highest, q.idf(word.Term)/q.idf(""))
	}
	return highest
}

// correctedBy corrects the question's first word that no document has and that is a typo of a word in the title.
func (q Question) correctedBy(title Text) Question {
	for _, typed := range q.Ask.keywords() {
		if q.Corpus.Frequency[typed.Term] > 0 {
			continue
		}
		for _, meant := range title.Words {
			if spelling.IsTypo(typed.Term, meant.Term) {
				correct := strings.NewReplacer(q.Ask.original(typed), title.original(meant)).Replace
				q.Whole, q.Ask = analyse(q.language, correct(q.Whole.Source)), analyse(q.language, correct(q.Ask.Source))
				return q
			}
		}
	}
	return q
}

// Missing returns the rarest keywords of the question that a thread lacks, as they were typed.
// Names count even outside [Question.Ask], since a long question often gives its platform or version first.
func (q Question) Missing(t Thread) []string {
	const maxWords = 8
	q = q.correctedBy(t.Title)
	whole := q.Whole.keywords()
	asked := presentIn(whole, q.Ask)
	lacking := slices.DeleteFunc(presentIn(whole, t.all()...).lacking(whole), func(word analysis.Word) bool {
		return !asked[word.Term] && !q.Whole.isName(word)
	})
	slices.SortStableFunc(lacking, func(x, y analysis.Word) int {
		return cmp.Or(
			cmp.Compare(indicator(asked[y.Term]), indicator(asked[x.Term])),
			cmp.Compare(q.idf(y.Term), q.idf(x.Term)),
		)
	})
	missing := make([]string, min(maxWords, len(lacking)))
	for i := range missing {
		missing[i] = q.Whole.original(lacking[i])
	}
	return missing
}

// Related is false for a thread that plainly has nothing to do with the question.
// Without a model, one shared word in the title is enough, since a paraphrase may share no more.
func (q Question) Related(t Thread, hybrid bool) bool {
	const minCosine, minShare, enoughWords = 0.3, 0.3, 6
	keywords := q.correctedBy(t.Title).Whole.keywords()
	// With only one or two keywords, any candidate has one of them or its corrected spelling.
	if t.Similarity.Text >= minCosine || !hybrid && (len(keywords) <= 2 || q.coverage(keywords, presentIn(keywords, t.Title)) > 0) {
		return true
	}
	present := presentIn(keywords, t.all()...)
	return q.coverage(keywords, present) >= minShare || len(keywords)-len(present.lacking(keywords)) >= enoughWords
}

// Unmatched returns the words whose vectors the evidence needs: those that only the question or
// only the title has. It returns none if so many are missing that no single one matters.
func (q Question) Unmatched(t Thread) []string {
	const maxWords = 6
	q = q.correctedBy(t.Title)
	keywords, title := q.Ask.keywords(), t.Title.keywords()
	missing := presentIn(keywords, t.all()...).lacking(keywords)
	unasked := presentIn(title, q.Whole).lacking(title)
	if len(missing) > maxWords {
		return nil
	}
	return slices.Concat(q.Ask.lower(missing...), t.Title.lower(unasked[:min(maxWords, len(unasked))]...))
}
