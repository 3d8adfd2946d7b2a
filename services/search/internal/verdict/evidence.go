package verdict

import (
	"math"
	"slices"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
	"github.com/hamlet/hamlet/services/search/internal/vectors"
)

// Features measure, by name, how well the first answer fits a question.
// None grows with the size of the community, and most lie between 0 and 1.
type Features map[string]float64

// Evidence is the input of the classifier.
type Evidence struct {
	Hybrid bool
	// Eligible is set if the first answer is authoritative, covers the question, and no duplicate thread's solution contradicts it.
	Eligible bool
	Features Features
}

const (
	minCoverage = 0.6
	// Two words with at least this cosine count as synonyms.
	synonymCosine = 0.65
	// A lead is capped, because a greater one says no more and is common in a small community.
	maxLead = 0.5
)

// Embeddings has the vectors of a question and of its [Question.Unmatched] words.
type Embeddings struct {
	Question vectors.Vector
	Words    map[string]vectors.Vector
}

// Examine computes the evidence about the first thread. embeddings is nil without a model.
//
// In the features' names, "ask" is [Question.Ask], "missing" words are in it but not in the thread,
// and "unasked" words are in the title but not in the question.
func (q Question) Examine(threads []Thread, embeddings *Embeddings) Evidence {
	top := threads[0]
	q = q.correctedBy(top.Title)
	ask, whole, title := q.Ask.keywords(), q.Whole.keywords(), top.Title.keywords()
	inTitle, inThread := presentIn(whole, top.Title), presentIn(whole, top.all()...)
	inQuestion := presentIn(title, q.Whole)
	f := Features{}

	if embeddings != nil {
		unasked := inQuestion.lacking(title)
		f["missing_word_cosine"] = 1
		f["replaced_word_cosine"] = 0
		for _, word := range inThread.lacking(ask) {
			synonym, cosine := embeddings.nearest(q.Ask.lower(word)[0], top.Title.lower(unasked...))
			f["missing_word_cosine"] = min(f["missing_word_cosine"], cosine)
			f["replaced_word_cosine"] = max(f["replaced_word_cosine"], cosine)
			// Similar names are alternatives, like Windows and Linux, not synonyms.
			if cosine >= synonymCosine && !q.Ask.isName(word) {
				inTitle[word.Term], inThread[word.Term], inQuestion[unasked[synonym].Term] = true, true, true
			}
		}
		_, f["weightiest_missing"] = embeddings.cosineRange(q.Ask.lower(inThread.lacking(ask)...))
		f["least_implied_unasked"], f["most_implied_unasked"] = embeddings.cosineRange(top.Title.lower(inQuestion.lacking(title)...))
	}
	missing, unasked := inThread.lacking(ask), inQuestion.lacking(title)

	f["length"] = math.Log(float64(1+len(whole))) / 4
	f["long"] = indicator(len(whole) > len(ask))
	f["ask_in_title"] = q.coverage(ask, inTitle)
	f["ask_in_opening"] = q.coverage(ask, presentIn(ask, top.Title, top.opening()))
	f["ask_in_thread"] = q.coverage(ask, inThread)
	f["whole_in_thread"] = q.coverage(whole, inThread)
	f["title_in_question"] = q.coverage(title, inQuestion)
	f["pairs_in_thread"] = bigramOverlap(q.Whole, top.all()...)
	f["rarest_missing"] = q.maxIDF(missing)
	f["rarest_not_in_title"] = q.maxIDF(inTitle.lacking(ask))
	f["rarest_unasked"] = q.maxIDF(unasked)
	f["any_missing"] = indicator(len(missing) > 0)
	f["any_unasked"] = indicator(len(unasked) > 0)
	f["name_missing"] = indicator(slices.ContainsFunc(missing, q.Ask.isName))
	f["name_missing_anywhere"] = indicator(slices.ContainsFunc(inThread.lacking(whole), q.Whole.isName))
	f["name_unasked"] = indicator(slices.ContainsFunc(unasked, top.Title.isName))
	f["first_missing"] = indicator(len(missing) > 0 && missing[0] == ask[0])
	f["last_missing"] = indicator(len(missing) > 0 && missing[len(missing)-1] == ask[len(ask)-1])
	f["missing"] = min(1, float64(len(missing))/5)
	// A near miss repeats the title except for a word or two, whereas a paraphrase differs throughout.
	f["repeats_title_but_missing"] = f["any_missing"] * bigramOverlap(q.Ask, top.Title)
	f["covers_title_but_missing"] = f["any_missing"] * f["title_in_question"]
	f["covers_ask_but_missing"] = f["any_missing"] * f["ask_in_title"]
	f["shared"] = f["ask_in_title"] * f["title_in_question"]
	f["shared_and_none_missing"] = f["shared"] * (1 - f["any_missing"])
	f["missing_and_unasked"] = f["any_missing"] * f["any_unasked"]
	// The longer the question, the less likely that an overlap is chance.
	for _, name := range []string{"ask_in_title", "whole_in_thread", "title_in_question", "pairs_in_thread"} {
		f[name+"_by_length"] = f[name] * f["length"]
	}
	f["contrast"] = indicator(differ(q.Ask, top.Title))
	f["covers_ask_but_contrast"] = f["contrast"] * f["ask_in_title"]

	f["same_words"] = indicator(len(unasked) == 0 && len(inTitle.lacking(ask)) == 0 && f["contrast"] == 0)

	rivals := slices.DeleteFunc(slices.Clone(threads[1:]), func(t Thread) bool { return q.areDuplicates(top, t) })
	f["lead"] = lead(top, rivals, 0, func(t Thread) float64 { return t.Score })
	f["lead_over_fifth"] = lead(top, rivals, 3, func(t Thread) float64 { return t.Score })
	f["tied"] = indicator(f["lead"] < 0.05)
	f["tied_on_unasked"] = f["tied"] * f["any_unasked"]
	if embeddings != nil {
		f["title_cosine"] = top.Similarity.Title
		f["text_cosine"] = top.Similarity.Text
		f["title_cosine_lead"] = lead(top, rivals, 0, func(t Thread) float64 { return t.Similarity.Title })
		f["text_cosine_lead"] = lead(top, rivals, 0, func(t Thread) float64 { return t.Similarity.Text })
	}

	covered := len(ask) > 0 && float64(len(ask)-len(missing)) >= minCoverage*float64(len(ask))
	contradicted := slices.ContainsFunc(threads[1:], func(t Thread) bool { return q.areDuplicates(top, t) && disagree(top, t) })
	// Words alone cannot tell whether the rest of a long question sets a condition.
	understood := embeddings != nil || f["long"] == 0
	return Evidence{Hybrid: embeddings != nil, Eligible: top.Authoritative && covered && !contradicted && understood, Features: f}
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// lead is the top thread's relative margin over the rival at this rank, counted from 0.
func lead(top Thread, rivals []Thread, rank int, measure func(Thread) float64) float64 {
	if measure(top) <= 0 {
		return -maxLead
	}
	if rank >= len(rivals) {
		return maxLead
	}
	measures := make([]float64, len(rivals))
	for i, rival := range rivals {
		measures[i] = measure(rival)
	}
	slices.Sort(measures)
	return max(-maxLead, min(maxLead, 1-measures[len(measures)-1-rank]/measure(top)))
}

// bigramOverlap is the share of a text's content-word bigrams that any of the other texts has too.
func bigramOverlap(text Text, others ...Text) float64 {
	present := map[[2]string]bool{}
	found := 0
	eachBigram(text, func(pair [2]string) { present[pair] = false })
	for _, other := range others {
		eachBigram(other, func(pair [2]string) {
			if already, wanted := present[pair]; wanted && !already {
				present[pair] = true
				found++
			}
		})
	}
	return float64(found) / float64(max(1, len(present)))
}

func eachBigram(text Text, visit func([2]string)) {
	words := analysis.ContentWords(text.Words)
	for i := 1; i < len(words); i++ {
		visit([2]string{words[i-1].Term, words[i].Term})
	}
}

func (e *Embeddings) nearest(word string, others []string) (nearest int, cosine float64) {
	for i, other := range others {
		if x, y := e.Words[word], e.Words[other]; x != nil && y != nil && x.Cosine(y) > cosine {
			nearest, cosine = i, x.Cosine(y)
		}
	}
	return nearest, cosine
}

// cosineRange returns the minimum and maximum cosine between the words and the question.
func (e *Embeddings) cosineRange(words []string) (minCosine, maxCosine float64) {
	var cosines []float64
	for _, word := range words {
		if vector := e.Words[word]; vector != nil {
			cosines = append(cosines, vector.Cosine(e.Question))
		}
	}
	if cosines == nil {
		return 0, 0
	}
	return slices.Min(cosines), slices.Max(cosines)
}
