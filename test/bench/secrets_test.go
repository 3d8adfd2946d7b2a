package bench_test

import (
	"crypto/rand"
	"fmt"
	"strings"
)

// scanning compares writes with the scan for secrets and without. The prose has the words that make most rules look closer.
func (r run) scanning() {
	writing := func(setting string) side {
		c := r.main.newCommunity("secrets-" + setting)
		c.Operator.OK("PATCH /communities/"+c.slug, object{"secrets": setting})
		topic := c.call("create_topic", object{"category": "general", "title": "Logins", "content": "Why?"}).Get("topic_id").Str
		return func(text string) int {
			return len(c.call("create_reply", object{"topic_id": topic, "content": text + rand.Text()}).Get("post_id").Str)
		}
	}
	scanned, unscanned := writing("hold"), writing("off")
	var figures []figure
	for _, words := range []int{long, 10 * long, 80 * long} {
		var texts []string
		for _, text := range r.main.Questions(*seed+forScanning, withWarmUp(*queries), long) {
			text = strings.Repeat(text+". The API refuses my key, and the token has no access.\n", words/long)
			texts = append(texts, fmt.Sprintf("%.65000s", text))
		}
		t := timeInterleaved(r.tb, texts, scanned, unscanned)
		figures = append(figures, compare(fmt.Sprintf("create_reply, %d words", words), 50, t[0], t[1]).within(1.1))
	}
	r.section("Scanning for secrets", "Without", figures...)
}
