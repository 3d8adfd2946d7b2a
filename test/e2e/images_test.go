package e2e_test

import (
	"encoding/base64"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

func TestARestoreBringsImagesAndTags(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 1)
	file := stacktest.Image()
	image := f.Operator.OK("POST "+acme+"/attachments", object{"data": base64.StdEncoding.EncodeToString(file)})
	shows := "![](" + image.Get("url").Str + ")"
	f.Operator.OK("POST "+acme+"/topics", object{"category": "general", "title": "Graphs", "content": shows, "tags": []string{"c#"}})
	f.Operator.OK("POST "+acme+"/articles", object{"title": "Charts", "content": shows, "tags": []string{"c#"}})
	path := filepath.Join(t.TempDir(), "export.jsonl")
	output, err := f.hamlet("export", "--community", "acme", "--out", path)
	require.NoError(t, err, output)
	f.restore(path)

	const copied = "/communities/copy"
	assert.JSONEq(t, `[{"name": "c#", "count": 2}]`, f.Operator.OK("GET "+copied+"/tags", nil).Get("tags").Raw)
	url := strings.Trim(f.Operator.OK("GET "+copied+"/topics/graphs", nil).Get("posts.0.content").Str, "![]()")
	assert.Equal(t, "/api/v1"+copied+"/attachments/"+image.Get("id").Str, url)
	f.Operator.OK("PATCH "+acme+"/articles/charts", object{"tags": []string{}})
	output, err = f.hamlet("export", "--community", "acme", "--out", path+"2")
	require.NoError(t, err, output)
	f.restore(path + "2")
	f.Operator.OK("DELETE "+copied+"/topics/graphs", nil)
	assert.Empty(t, f.Operator.OK("GET "+copied+"/tags", nil).Get("tags").Array())
	served, err := f.Operator.Get(url)
	require.NoError(t, err)
	assert.Equal(t, string(file), served.Body, "the article still uses it")
}
