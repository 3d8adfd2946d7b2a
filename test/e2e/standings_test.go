package e2e_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRatingsSurviveARestoreAndLaterImports(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 1)
	const copied = "/communities/copy"
	post := object{"author_id": "1", "content": "Oil it."}
	importForum := func(community, score string) {
		f.Operator.OK("POST "+community+"/import", object{"source": "forum", "records": []object{
			{"id": "1", "author": object{"name": "Former member"}},
			{"id": "1", "topic": object{"title": "Valves", "post": post}},
			{"id": "2", "topic": object{"title": "Taps", "post": post}},
			{"id": "3", "reply": object{"topic_id": "1", "post": post}},
			{"id": "3", "revision": score, "standing": object{"reply_id": "3", "helpful_count": score}},
			{"id": "2", "duplicate": object{"topic_id": "2", "original_id": "1"}},
		}})
	}
	copyOver := func() {
		path := filepath.Join(t.TempDir(), "export.jsonl")
		output, err := f.hamlet("export", "--community", "acme", "--out", path)
		require.NoError(t, err, output)
		f.restore(path)
	}
	noteInCopy := func() string {
		return f.Operator.OK("GET "+copied+"/topics/valves", nil).Get("posts.1.outdated_note").Str
	}

	importForum(acme, "4")
	reply := acme + "/posts/" + f.Operator.OK("GET "+acme+"/topics/valves", nil).Get("posts.1.id").Str
	f.Operator.OK("PUT "+reply+"/rating", object{"rating": "outdated", "note": "Wrong."})
	f.Operator.OK("PATCH "+acme+"/topics/taps", object{"duplicate_of": ""})
	copyOver()
	importForum(copied, "5")
	assert.Equal(t, "Wrong.", noteInCopy())
	assert.Empty(t, f.Operator.OK("GET "+copied+"/topics/taps", nil).Get("topic.duplicate_of").Str)

	f.Operator.OK("PATCH "+reply, object{"content": "Grease it."})
	f.Operator.OK("PUT "+reply+"/rating", object{"rating": "outdated", "note": "Still wrong."})
	copyOver()
	assert.Equal(t, "Still wrong.", noteInCopy())

	f.Operator.OK("DELETE "+reply+"/rating", nil)
	copyOver()
	assert.Empty(t, noteInCopy())
}
