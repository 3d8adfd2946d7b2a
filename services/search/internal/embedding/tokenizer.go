package embedding

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	// maxBytesPerToken bounds the work on a text that has few tokens for its size, such as one endless word. Prose has about five.
	maxBytesPerToken = 128
	maxWordRunes     = 100 // BERT takes a longer word as unknown.
)

// A tokenizer is BERT's WordPiece tokenizer. Unlike Hugging Face's, it treats special tokens such as "[SEP]" as plain text.
type tokenizer struct {
	vocabulary              map[string]int32
	cls, sep, unknown       int32
	lowercase, stripAccents bool
	splitCJK                bool
	maxTokens               int
}

func readTokenizer(dir string, a architecture) (*tokenizer, error) {
	var file struct {
		Normalizer struct {
			Type         string `json:"type"`
			Lowercase    bool   `json:"lowercase"`
			StripAccents *bool  `json:"strip_accents"`
			SplitCJK     bool   `json:"handle_chinese_chars"`
		} `json:"normalizer"`
		Model struct {
			Prefix     string          `json:"continuing_subword_prefix"`
			Vocabulary json.RawMessage `json:"vocab"` // Its type depends on the kind of tokenizer.
		} `json:"model"`
	}
	if err := readJSON(dir, tokenizerFile, &file); err != nil {
		return nil, err
	}
	if file.Normalizer.Type != "BertNormalizer" || file.Model.Prefix != "##" {
		return nil, errors.New("only BERT's WordPiece tokenizer is supported; an OpenAI-compatible server can run other models")
	}
	var sentence struct {
		MaxTokens int  `json:"max_seq_length"`
		Lowercase bool `json:"do_lower_case"`
	}
	if err := readJSON(dir, sentenceFile, &sentence); err != nil {
		return nil, err
	}
	t := &tokenizer{
		lowercase:    file.Normalizer.Lowercase || sentence.Lowercase,
		stripAccents: *cmp.Or(file.Normalizer.StripAccents, &file.Normalizer.Lowercase),
		splitCJK:     file.Normalizer.SplitCJK,
		maxTokens:    min(cmp.Or(sentence.MaxTokens, a.Positions), a.Positions),
	}
	if t.maxTokens < 3 {
		return nil, fmt.Errorf("a limit of %d tokens leaves no room for text", t.maxTokens)
	}
	if err := t.setVocabulary(file.Model.Vocabulary, a.Vocabulary); err != nil {
		return nil, fmt.Errorf("the vocabulary in %s: %w", tokenizerFile, err)
	}
	return t, nil
}

func (t *tokenizer) setVocabulary(data []byte, size int) error {
	if err := json.Unmarshal(data, &t.vocabulary); err != nil {
		return err
	}
	for token, id := range t.vocabulary {
		if id < 0 || int(id) >= size {
			return fmt.Errorf("the model has no embedding for %q", token)
		}
	}
	for token, id := range map[string]*int32{"[CLS]": &t.cls, "[SEP]": &t.sep, "[UNK]": &t.unknown} {
		var found bool
		if *id, found = t.vocabulary[token]; !found {
			return fmt.Errorf("%s is missing", token)
		}
	}
	return nil
}

// encode returns at most maxTokens ids: [CLS], the start of the text, and [SEP].
func (t *tokenizer) encode(text string) []int32 {
	ids := []int32{t.cls}
	for word := range t.words(truncate(text, t.maxTokens*maxBytesPerToken)) {
		ids = t.appendPieces(ids, word)
		if len(ids) >= t.maxTokens-1 {
			ids = ids[:t.maxTokens-1]
			break
		}
	}
	return append(ids, t.sep)
}

// words splits a text at white space. Each punctuation mark and CJK ideograph is a word of its own.
func (t *tokenizer) words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var word []byte
		ended := false
		for r := range t.normalized(text) {
			space := unicode.IsSpace(r)
			alone := isPunctuation(r) || (t.splitCJK && unicode.Is(ideographs, r))
			if len(word) > 0 && (ended || space || alone) {
				if !yield(string(word)) {
					return
				}
				word = word[:0]
			}
			if !space {
				word = utf8.AppendRune(word, r)
			}
			ended = alone
		}
		if len(word) > 0 {
			yield(string(word))
		}
	}
}

// normalized yields a text's characters without the invisible ones, and without accents and case if the model has none.
func (t *tokenizer) normalized(text string) iter.Seq[rune] {
	return func(yield func(rune) bool) {
		for _, original := range text {
			if isInvisible(original) {
				continue
			}
			parts := string(original)
			if t.stripAccents {
				parts = norm.NFD.String(parts)
			}
			for _, r := range parts {
				if t.stripAccents && unicode.Is(unicode.Mn, r) {
					continue
				}
				if t.lowercase {
					r = unicode.ToLower(r)
				}
				if !yield(r) {
					return
				}
			}
		}
	}
}

// appendPieces splits a word into the longest pieces that the vocabulary has. If a part has none, the whole word is unknown.
func (t *tokenizer) appendPieces(ids []int32, word string) []int32 {
	if utf8.RuneCountInString(word) > maxWordRunes {
		return append(ids, t.unknown)
	}
	start := len(ids)
	for prefix := ""; word != ""; prefix = "##" {
		id, length := t.longestPiece(prefix, word)
		if length == 0 {
			return append(ids[:start], t.unknown)
		}
		ids = append(ids, id)
		word = word[length:]
	}
	return ids
}

func (t *tokenizer) longestPiece(prefix, word string) (id int32, length int) {
	piece := prefix + word
	for length = len(word); length > 0; length-- {
		if id, found := t.vocabulary[piece[:len(prefix)+length]]; found {
			return id, length
		}
	}
	return 0, 0
}

func isInvisible(r rune) bool {
	if r == '\t' || r == '\n' || r == '\r' {
		return false
	}
	return r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co)
}

// isPunctuation includes the ASCII symbols, such as $ and +.
func isPunctuation(r rune) bool {
	return unicode.IsPunct(r) || (r < utf8.RuneSelf && unicode.IsSymbol(r))
}

// ideographs are those that Hugging Face's tokenizer splits, which are fewer than unicode.Han.
var ideographs = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x3400, Hi: 0x4DBF, Stride: 1},
		{Lo: 0x4E00, Hi: 0x9FFF, Stride: 1},
		{Lo: 0xF900, Hi: 0xFAFF, Stride: 1},
	},
	R32: []unicode.Range32{
		{Lo: 0x20000, Hi: 0x2A6DF, Stride: 1},
		{Lo: 0x2A700, Hi: 0x2B81F, Stride: 1},
		{Lo: 0x2B920, Hi: 0x2CEAF, Stride: 1},
		{Lo: 0x2F800, Hi: 0x2FA1F, Stride: 1},
	},
}
