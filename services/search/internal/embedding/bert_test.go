package embedding

import (
	"context"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEmbedAgreesWithTheDefinitionOfBERT(t *testing.T) {
	tiny := newTinyModel(t)
	mean := tiny.open(t)
	tiny.files[poolingFile] = `{"pooling_mode": "cls"}`
	cls := tiny.open(t)
	// The lengths fall on both sides of a tile's edges, and short texts reuse the workspace of long ones.
	for _, words := range []int{100, 0, 31, 4, 30, 5} {
		text := strings.Repeat("git push ", words/2) + strings.Repeat("a", words%2)
		states := tiny.hiddenStates(mean.tokenizer.encode(text))
		sum := make([]float64, tinyHidden)
		for _, state := range states {
			sum = plus(sum, state)
		}
		for model, want := range map[*bert][]float64{mean: sum, cls: states[0]} {
			got, err := model.Embed(t.Context(), []string{text}, 1)
			require.NoError(t, err)
			assert.InDeltaSlice(t, times(want, 1/math.Sqrt(dot(want, want))), got[0], 1e-5, "%d words", words)
		}
	}
}

func TestAVectorDoesNotDependOnOtherTextsOrCallsOrOnTheCores(t *testing.T) {
	model := newTinyModel(t).open(t)
	texts := []string{"git push", strings.Repeat("a ", 50), "", "café?"}
	want, err := model.Embed(t.Context(), texts, 1)
	require.NoError(t, err)
	var calls sync.WaitGroup
	for i := range 4 * len(texts) {
		calls.Go(func() {
			first := i % len(texts)
			got, err := model.Embed(t.Context(), texts[first:], 1+i%3)
			if assert.NoError(t, err) {
				assert.Equal(t, want[first:], got)
			}
		})
	}
	calls.Wait()
}

func TestEmbedStopsWhenItsContextEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := newTinyModel(t).open(t).Embed(ctx, []string{"git"}, 1)
	require.ErrorIs(t, err, context.Canceled)
}

func TestEmbedFailsWhenTheWeightsGoBad(t *testing.T) {
	dir := newTinyModel(t).write(t)
	model, err := Open(t.Context(), discard, Config{Model: dir})
	require.NoError(t, err)
	path := filepath.Join(dir, weightsFile)

	require.NoError(t, os.WriteFile(path, []byte(strings.Repeat("\xff", 1<<20)), 0o644))
	_, err = model.Embed(t.Context(), []string{"git"}, 1)
	require.ErrorContains(t, err, "not finite")

	require.NoError(t, os.Truncate(path, 0))
	_, err = model.Embed(t.Context(), []string{"git"}, 1)
	require.ErrorContains(t, err, "read the model's weights")
}

func TestOpenSaysWhatIsWrongWithAFolder(t *testing.T) {
	good := newTinyModel(t).files
	for _, c := range []struct{ file, old, new, want string }{
		{configFile, `"bert"`, `"mpnet"`, `the architecture is "mpnet"`},
		{configFile, `"gelu"`, `"relu"`, `the activation is "relu"`},
		{configFile, `"absolute"`, `"alibi"`, `the position embeddings are "alibi"`},
		{configFile, `heads": 2`, `heads": 0`, "a size is missing"},
		{configFile, `heads": 2`, `heads": 8`, "multiples of 32"},
		{configFile, `layers": 2`, `layers": 3`, "encoder.layer.2.attention.self.query.weight is missing"},
		{configFile, `size": 96`, `size": 64`, "has shape [96 128]"},
		{configFile, `{`, `<`, "parse"},
		{modulesFile, "Pooling", "Dense", "models.Dense"},
		{poolingFile, "false", "true", "only mean or CLS pooling"},
		{sentenceFile, "40", "-1", "no room for text"},
		{tokenizerFile, "BertNormalizer", "Precompiled", "only BERT's WordPiece"},
		{tokenizerFile, "[CLS]", "<s>", "[CLS] is missing"},
		{tokenizerFile, `"git":`, `"git":9`, `no embedding for "git"`},
		{weightsFile, `"F32"`, `"I32"`, "only F32"},
		{weightsFile, good[weightsFile], "version https://git-lfs.github.com/spec/v1", "Git LFS"},
		{weightsFile, good[weightsFile], good[weightsFile][:len(good[weightsFile])-1], "the file ends before"},
	} {
		broken := tinyModel{files: maps.Clone(good)}
		broken.files[c.file] = strings.ReplaceAll(good[c.file], c.old, c.new)
		model, err := Open(t.Context(), discard, Config{Model: broken.write(t)})
		require.ErrorContains(t, err, c.want)
		require.Nil(t, model)
	}
	_, err := Open(t.Context(), discard, Config{Model: t.TempDir()})
	require.ErrorContains(t, err, "config.json: no such file")
}

// hiddenStates is BERT's forward pass as the paper gives it, with no tiles or tables.
func (m tinyModel) hiddenStates(ids []int32) [][]float64 {
	states := make([][]float64, len(ids))
	for i, id := range ids {
		x := m.row("embeddings.word_embeddings.weight", int(id), tinyHidden)
		x = plus(x, m.row("embeddings.position_embeddings.weight", i, tinyHidden))
		x = plus(x, m.row("embeddings.token_type_embeddings.weight", 0, tinyHidden))
		states[i] = m.layerNorm("embeddings.LayerNorm", x)
	}
	for layer := range tinyLayers {
		prefix := fmt.Sprintf("encoder.layer.%d.", layer)
		var keys, values [][]float64
		for _, x := range states {
			keys = append(keys, m.dense(prefix+"attention.self.key", x))
			values = append(values, m.dense(prefix+"attention.self.value", x))
		}
		for i, x := range states {
			attended := attention(m.dense(prefix+"attention.self.query", x), keys, values)
			x = m.layerNorm(prefix+"attention.output.LayerNorm", plus(x, m.dense(prefix+"attention.output.dense", attended)))
			inner := m.dense(prefix+"intermediate.dense", x)
			for j, y := range inner {
				inner[j] = y * (1 + math.Erf(y/math.Sqrt2)) / 2
			}
			states[i] = m.layerNorm(prefix+"output.LayerNorm", plus(x, m.dense(prefix+"output.dense", inner)))
		}
	}
	return states
}

func attention(query []float64, keys, values [][]float64) []float64 {
	const size = tinyHidden / tinyHeads
	var heads []float64
	for first := 0; first < tinyHidden; first += size {
		sum, total := make([]float64, size), 0.0
		for i, key := range keys {
			weight := math.Exp(dot(query[first:][:size], key[first:]) / math.Sqrt(size))
			sum = plus(sum, times(values[i][first:], weight))
			total += weight
		}
		heads = append(heads, times(sum, 1/total)...)
	}
	return heads
}

func (m tinyModel) dense(name string, x []float64) []float64 {
	weights := m.tensors[name+".weight"]
	out := m.row(name+".bias", 0, len(weights)/len(x))
	for i := range out {
		for j, value := range x {
			out[i] += value * float64(weights[i*len(x)+j])
		}
	}
	return out
}

func (m tinyModel) layerNorm(name string, x []float64) []float64 {
	var mean, variance float64
	for _, value := range x {
		mean += value / tinyHidden
	}
	for _, value := range x {
		variance += (value - mean) * (value - mean) / tinyHidden
	}
	out := m.row(name+".bias", 0, tinyHidden)
	for i, scale := range m.row(name+".weight", 0, tinyHidden) {
		out[i] += (x[i] - mean) / math.Sqrt(variance) * scale
	}
	return out
}

func (m tinyModel) row(name string, i, length int) []float64 {
	row := make([]float64, length)
	for j, value := range m.tensors[name][i*length:][:length] {
		row[j] = float64(value)
	}
	return row
}

func plus(x, y []float64) []float64 {
	out := make([]float64, len(x))
	for i := range x {
		out[i] = x[i] + y[i]
	}
	return out
}

func times(x []float64, factor float64) []float64 {
	out := make([]float64, len(x))
	for i := range x {
		out[i] = x[i] * factor
	}
	return out
}

func dot(x, y []float64) (sum float64) {
	for i := range x {
		sum += x[i] * y[i]
	}
	return sum
}
