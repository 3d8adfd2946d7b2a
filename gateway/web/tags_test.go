package web_test

import (
	"testing"
)

func TestTaggingOnThePages(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	asker := w.signedIn(w.acme.Member("member"))
	asker.open("/c/acme/ask").press("Post question", typed{"title": "Linking", "content": "Why?", "tags": "a b/c"}).says("must be one tag").
		send("Post question", typed{"tags": "C#, rate limiting,"}).says("rate-limiting").
		follow("c#").says("Tagged c#", "Linking").send("Watch this tag", nil).says("Stop watching this tag")
	w.acme.AwaitIndex()
	asker.open("/c/acme/ask?title=Rate+limiting+fails").says("Suggested tags")
	asker.open("/c/acme/search?query=linking&tags=c%2B%2B").says("filters leave them all out")

	w.owner.open("/c/acme").follow("Tags").in("li", "c#").send("Rename", typed{"name": "csharp"}).says("csharp").omits("c#")
	asker.open("/c/acme/t/linking").follow("Edit").send("Save", typed{"tags": ""}).omits("csharp")
}
