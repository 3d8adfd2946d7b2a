package embedding

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/nlpodyssey/safetensors"
	"github.com/stretchr/testify/require"
)

var discard = slog.New(slog.DiscardHandler)

const (
	tinyHidden, tinyHeads, tinyIntermediate = 128, 2, 96
	tinyLayers, tinyPositions, tinyLimit    = 2, 48, 40
)

var tinyVocabulary = []string{"[UNK]", "[CLS]", "[SEP]", "a", "##a", "cafe", "git", "push", "##ed", "##e", "?", "$", "[", "]", "密", "Café"}

// A tinyModel is a BERT with random weights, as files and as tensors.
type tinyModel struct {
	files   map[string]string
	tensors map[string][]float32
}

func newTinyModel(t *testing.T) tinyModel {
	t.Helper()
	m := tinyModel{tensors: map[string][]float32{}}
	views := map[string]safetensors.TensorView{}
	random := rand.New(rand.NewPCG(1, 2))
	shapes := tinyShapes()
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		shape := shapes[name]
		size, spread := shape[0], float32(1)
		if len(shape) == 2 {
			size, spread = shape[0]*shape[1], 0.3
		}
		m.tensors[name] = randomValues(random, int(size), spread)
		data, err := binary.Append(nil, binary.LittleEndian, m.tensors[name])
		require.NoError(t, err)
		views[name], err = safetensors.NewTensorView(safetensors.F32, shape, data)
		require.NoError(t, err)
	}
	weights, err := safetensors.Serialize(views, nil)
	require.NoError(t, err)

	ids := map[string]int{}
	for id, token := range tinyVocabulary {
		ids[token] = id
	}
	vocabulary, err := json.Marshal(ids)
	require.NoError(t, err)
	m.files = map[string]string{
		configFile: fmt.Sprintf(`{"model_type": "bert", "hidden_act": "gelu", "position_embedding_type": "absolute",
			"layer_norm_eps": 1e-12, "hidden_size": %d, "num_attention_heads": %d, "intermediate_size": %d, "num_hidden_layers": %d,
			"max_position_embeddings": %d, "vocab_size": %d, "type_vocab_size": 2}`,
			tinyHidden, tinyHeads, tinyIntermediate, tinyLayers, tinyPositions, len(ids)),
		modulesFile:  `[{"type": "sentence_transformers.models.Transformer"}, {"type": "sentence_transformers.models.Pooling"}]`,
		sentenceFile: fmt.Sprintf(`{"max_seq_length": %d}`, tinyLimit),
		poolingFile:  `{"pooling_mode_mean_tokens": true, "pooling_mode_max_tokens": false}`,
		tokenizerFile: fmt.Sprintf(`{"normalizer": {"type": "BertNormalizer", "lowercase": true, "handle_chinese_chars": true},
			"model": {"continuing_subword_prefix": "##", "vocab": %s}}`, vocabulary),
		weightsFile: string(weights),
	}
	return m
}

func tinyShapes() map[string][]uint64 {
	shapes := map[string][]uint64{
		"embeddings.word_embeddings.weight":       {uint64(len(tinyVocabulary)), tinyHidden},
		"embeddings.position_embeddings.weight":   {tinyPositions, tinyHidden},
		"embeddings.token_type_embeddings.weight": {2, tinyHidden},
	}
	withBias := func(name string, shape ...uint64) {
		shapes[name+".weight"], shapes[name+".bias"] = shape, shape[:1]
	}
	withBias("embeddings.LayerNorm", tinyHidden)
	for i := range tinyLayers {
		prefix := fmt.Sprintf("encoder.layer.%d.", i)
		for _, name := range []string{"self.query", "self.key", "self.value", "output.dense"} {
			withBias(prefix+"attention."+name, tinyHidden, tinyHidden)
		}
		withBias(prefix+"attention.output.LayerNorm", tinyHidden)
		withBias(prefix+"intermediate.dense", tinyIntermediate, tinyHidden)
		withBias(prefix+"output.dense", tinyHidden, tinyIntermediate)
		withBias(prefix+"output.LayerNorm", tinyHidden)
	}
	return shapes
}

// write returns a new folder with the model's files.
func (m tinyModel) write(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range m.files {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
	}
	return dir
}

func (m tinyModel) open(t *testing.T) *bert {
	t.Helper()
	model, err := Open(t.Context(), discard, Config{Model: m.write(t)})
	require.NoError(t, err)
	return model.(*bert)
}

func randomValues(random *rand.Rand, n int, spread float32) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = (2*random.Float32() - 1) * spread
	}
	return values
}
