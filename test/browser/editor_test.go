package browser_test

import (
	"encoding/base64"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	"github.com/hamlet/hamlet/test/harness"
)

func TestImagesAndTagsWhileAsking(t *testing.T) {
	t.Parallel()
	site := startSite(t)
	site.Operator.OK("POST /communities/demo/articles", harness.Object{"title": "Charts", "content": "Few.", "tags": []string{"grafana"}})
	b := signedIn(t, site)
	b.open("/c/demo/ask")
	b.fill("Title", "Why is Grafana blank?")
	b.await(`document.querySelector("[data-add-tag=grafana]")`)
	evaluate[bool](b, `document.querySelector("[data-add-tag=grafana]").click(), true`)
	b.fill("Details", "It looks like this:")

	give := func(event string, file []byte) {
		evaluate[bool](b, fmt.Sprintf(`(() => {
			const data = new DataTransfer();
			data.items.add(new File([Uint8Array.from(atob(%q), (c) => c.charCodeAt(0))], "graph.png", {type: "image/png"}));
			return document.querySelector("[name=content]").dispatchEvent(%s);
		})()`, base64.StdEncoding.EncodeToString(file), event))
	}
	const paste, drop = `new ClipboardEvent("paste", {clipboardData: data})`, `new DragEvent("drop", {dataTransfer: data})`
	give(paste, []byte("<svg/>"))
	b.await(`document.querySelector(".hint .problem")?.textContent.includes("not a PNG")`)
	assert.Equal(t, "It looks like this:", evaluate[string](b, `document.querySelector("[name=content]").value`))
	for i, event := range []string{paste, drop} {
		give(event, stacktest.Image())
		b.await(fmt.Sprintf(`document.querySelector("[name=content]").value.split("/attachments/").length === %d`, i+2))
	}

	b.click("Post question")
	b.await(`[...document.querySelectorAll(".prose img")].filter((image) => image.naturalWidth === 4).length === 2`)
	assert.Equal(t, "grafana", b.text(".tag.label"))
}
