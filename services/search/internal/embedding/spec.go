package embedding

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// The files of a sentence-transformers model that we need.
const (
	configFile    = "config.json"
	modulesFile   = "modules.json"
	sentenceFile  = "sentence_bert_config.json"
	poolingFile   = "1_Pooling/config.json"
	tokenizerFile = "tokenizer.json"
	weightsFile   = "model.safetensors"
)

// A spec is everything about a model except its weights.
type spec struct {
	architecture
	tokenizer  *tokenizer
	clsPooling bool // The text's vector is its first token's, and not the mean of all.
}

type architecture struct {
	Type         string  `json:"model_type"`
	Activation   string  `json:"hidden_act"`
	PositionType string  `json:"position_embedding_type"`
	Layers       int     `json:"num_hidden_layers"`
	Heads        int     `json:"num_attention_heads"`
	Hidden       int     `json:"hidden_size"`
	Intermediate int     `json:"intermediate_size"`
	Positions    int     `json:"max_position_embeddings"`
	Vocabulary   int     `json:"vocab_size"`
	TokenTypes   int     `json:"type_vocab_size"`
	Epsilon      float32 `json:"layer_norm_eps"`
}

// readSpec rejects a model that would run here but give different vectors than in sentence-transformers.
func readSpec(dir string) (spec, error) {
	var s spec
	if err := readJSON(dir, configFile, &s.architecture); err != nil {
		return spec{}, err
	}
	if err := s.check(); err != nil {
		return spec{}, fmt.Errorf("%w; an OpenAI-compatible server can run other models", err)
	}
	if err := checkModules(dir); err != nil {
		return spec{}, err
	}
	var err error
	if s.clsPooling, err = readPooling(dir); err != nil {
		return spec{}, err
	}
	if s.tokenizer, err = readTokenizer(dir, s.architecture); err != nil {
		return spec{}, err
	}
	return s, nil
}

func (a architecture) check() error {
	switch {
	case a.Type != "bert":
		return fmt.Errorf("the architecture is %q, and only BERT is supported", a.Type)
	case a.Activation != "gelu":
		return fmt.Errorf("the activation is %q, and only GELU is supported", a.Activation)
	case cmp.Or(a.PositionType, "absolute") != "absolute":
		return fmt.Errorf("the position embeddings are %q, and only absolute ones are supported", a.PositionType)
	case min(a.Layers, a.Heads, a.Hidden, a.Intermediate, a.Positions, a.Vocabulary, a.TokenTypes) <= 0:
		return errors.New("a size is missing from " + configFile)
	case a.Hidden%a.Heads != 0 || (a.Hidden/a.Heads)%tileCols != 0 || a.Intermediate%tileCols != 0:
		return fmt.Errorf("the head size and the intermediate size must be multiples of %d", tileCols)
	default:
		return nil
	}
}

func checkModules(dir string) error {
	var modules []struct {
		Type string `json:"type"`
	}
	if err := readJSON(dir, modulesFile, &modules); err != nil {
		return err
	}
	for _, module := range modules {
		class := module.Type[strings.LastIndex(module.Type, ".")+1:]
		if class != "Transformer" && class != "Pooling" && class != "Normalize" {
			return fmt.Errorf("the module %q is not supported", module.Type)
		}
	}
	return nil
}

func readPooling(dir string) (cls bool, err error) {
	var config map[string]any
	if err := readJSON(dir, poolingFile, &config); err != nil {
		return false, err
	}
	// The file either names its mode or has a flag for each.
	var modes []string
	for key, value := range config {
		if key == "pooling_mode" {
			modes = append(modes, fmt.Sprint(value))
		} else if mode, isFlag := strings.CutPrefix(key, "pooling_mode_"); isFlag && value == true {
			modes = append(modes, mode)
		}
	}
	switch strings.Join(modes, " ") {
	case "mean", "mean_tokens":
		return false, nil
	case "cls", "cls_token":
		return true, nil
	default:
		return false, fmt.Errorf("the pooling is %q, and only mean or CLS pooling is supported", modes)
	}
}

func readJSON(dir, file string, v any) error {
	path := filepath.Join(dir, file)
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, v); err != nil {
		return fmt.Errorf("parse %s: %w", path, err)
	}
	return nil
}
