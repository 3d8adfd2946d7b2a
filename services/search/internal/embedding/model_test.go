package embedding

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// openDefault downloads the default model into the user's cache, unless it is there.
func openDefault(t testing.TB) *bert {
	t.Helper()
	model, err := Open(t.Context(), discard, Config{Model: DefaultModel})
	require.NoError(t, err)
	return model.(*bert)
}

func TestModelAgreesWithONNXRuntime(t *testing.T) {
	model := openDefault(t)
	data, err := os.ReadFile("testdata/reference.jsonl")
	require.NoError(t, err)
	require.NotEmpty(t, data)
	for line := range strings.Lines(string(data)) {
		var want struct {
			Text   string
			IDs    []int32
			Vector []float32
		}
		require.NoError(t, json.Unmarshal([]byte(line), &want))
		assert.Equal(t, want.IDs, model.tokenizer.encode(want.Text), "%q", want.Text)
		vectors, err := model.Embed(t.Context(), []string{want.Text}, 2)
		require.NoError(t, err)
		assert.InDeltaSlice(t, want.Vector, vectors[0], 1e-5, "%q", want.Text)
	}
}

var python = flag.String("python", "python3", "a Python that has the packages in testdata/requirements.txt")

// BenchmarkEmbed compares CPU time on one core, which a busy machine distorts less than time on the clock.
func BenchmarkEmbed(b *testing.B) {
	model := openDefault(b)
	for _, tokens := range []int{15, 128, 256} {
		b.Run(fmt.Sprintf("tokens=%d", tokens), func(b *testing.B) {
			texts := []string{strings.Repeat("word ", tokens-2)}
			start := cpuTime(b)
			for b.Loop() {
				_, err := model.Embed(b.Context(), texts, 1)
				require.NoError(b, err)
			}
			seconds := (cpuTime(b) - start).Seconds() / float64(b.N)
			b.ReportMetric(seconds*1000, "cpu-ms/op")
			b.ReportMetric(seconds/secondsInONNXRuntime(b, texts[0]), "x-onnx-runtime")
		})
	}
}

func secondsInONNXRuntime(b *testing.B, text string) float64 {
	cmd := exec.CommandContext(b.Context(), *python, "testdata/reference.py", text, strconv.Itoa(b.N))
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	require.NoError(b, err)
	seconds, err := strconv.ParseFloat(strings.TrimSpace(string(output)), 64)
	require.NoError(b, err)
	return seconds
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
