package harness

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
)

// ImportThread imports a topic with short replies, each to the topic or, in a chain, to the previous reply.
// It returns the topic's slug.
func (c Client) ImportThread(community string, replies int, chain bool) (slug string) {
	c.tb.Helper()
	slug = strings.ToLower(rand.Text())
	post := func(n int) Object { return Object{"author_id": "author", "content": fmt.Sprint("Post ", n)} }
	records := []Object{{"id": "author", "author": Object{"name": "Author"}}, {"id": "0", "topic": Object{"title": slug, "post": post(0)}}}
	for n := 1; n <= replies; n++ {
		reply := Object{"topic_id": "0", "post": post(n)}
		if chain {
			reply = Object{"parent_id": fmt.Sprint(n - 1), "post": post(n)}
		}
		records = append(records, Object{"id": fmt.Sprint(n), "reply": reply})
	}
	for batch := range slices.Chunk(records, 1000) {
		c.OK("POST /communities/"+community+"/import", Object{"source": slug, "records": batch})
	}
	return slug
}
