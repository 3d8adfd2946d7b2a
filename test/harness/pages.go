package harness

import (
	"crypto/rand"
	"strings"
)

// NewThread posts a text count times, each with a unique suffix, and returns the path of the thread's page.
func (c Client) NewThread(community, post string, count int) string {
	c.tb.Helper()
	topics := "POST /communities/" + community + "/topics"
	id := c.OK(topics, Object{"category": "general", "title": "A thread", "content": post + "\n\n" + rand.Text()}).Get("topic_id").Str
	for range count - 1 {
		c.OK(topics+"/"+id+"/replies", Object{"content": post + "\n\n" + rand.Text()})
	}
	return "/c/" + community + "/t/" + id
}

// CostlyPages makes the threads whose pages take the most memory, and returns their paths. Together they overflow the gateway's cache.
func (c Client) CostlyPages(community string) []string {
	c.tb.Helper()
	paths := []string{"/c/" + community + "/t/" + c.ImportThread(community, 9999, false)}
	for _, unit := range []string{">", "> - > - > - > - a\n\n", "*a* ", "www.a.bc ", "#\n", "- [ ] a\n", "'"} {
		for range 3 {
			paths = append(paths, c.NewThread(community, strings.Repeat(unit, 60_000/len(unit)), 4))
		}
	}
	return append(paths, c.NewThread(community, "```json\n"+strings.Repeat("[1,", 5000)+"\n```", 16))
}
