package corpus

import (
	"bufio"
	"cmp"
	"fmt"
	"html"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/hamlet/hamlet/internal/importer"
	"github.com/hamlet/hamlet/internal/importer/stackexchange"
)

// WriteDump writes the threads as the Posts.xml of a Stack Exchange dump.
func WriteDump(to io.Writer, threads Threads) error {
	const postsPerAuthor = 10
	out := bufio.NewWriter(to)
	random := rand.New(rand.NewPCG(0, 0))
	created := time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)
	fmt.Fprintln(out, `<?xml version="1.0" encoding="utf-8"?>`+"\n<posts>")
	id := 1
	for thread := range threads {
		question := id
		for _, post := range thread.Posts {
			kind := fmt.Sprintf(`PostTypeId="2" ParentId="%d"`, question)
			if id == question {
				kind = fmt.Sprintf(`PostTypeId="1" Title="%s"`, html.EscapeString(thread.Title))
				if thread.Solved {
					kind += fmt.Sprintf(` AcceptedAnswerId="%d"`, id+1)
				}
			}
			fmt.Fprintf(out, `  <row Id="%d" %s CreationDate="%s" OwnerUserId="%d" Body="%s" />`+"\n",
				id, kind, created.Format("2006-01-02T15:04:05"),
				1+random.IntN(1+id/postsPerAuthor), html.EscapeString(markUp(random, post)))
			id++
			created = created.Add(time.Minute)
		}
	}
	fmt.Fprintln(out, "</posts>")
	return out.Flush()
}

// markUp adds typical HTML tags for the importer to convert, and no words.
func markUp(random *rand.Rand, post string) string {
	const wordsPerTag = 40
	blocks := []string{"<p>%s</p>\n", "<ul>\n<li>%s</li>\n</ul>\n", "<blockquote>\n<p>%s</p>\n</blockquote>\n"}
	var body strings.Builder
	for paragraph := range strings.SplitSeq(html.EscapeString(post), "\n\n") {
		words := strings.Fields(paragraph)
		for i, word := range words {
			if random.IntN(wordsPerTag) == 0 {
				words[i] = fmt.Sprintf("<%s>%s</%[1]s>", pick(random, []string{"code", "em", "strong"}), word)
			}
		}
		fmt.Fprintf(&body, blocks[max(0, random.IntN(10)-7)], strings.Join(words, " "))
	}
	return body.String()
}

// ReadDump holds a Stack Exchange dump in memory, with the text that an import gives each post and comment.
// It marks no thread as solved.
func ReadDump(path string) (Threads, error) {
	dump, err := stackexchange.Open(path, stackexchange.Options{})
	if err != nil {
		return nil, err
	}
	var threads []Thread
	threadOf := map[string]int{}
	err = dump.Read(io.Discard, func(item importer.Item) error {
		if topic := item.Record.GetTopic(); topic != nil {
			threadOf[item.Record.GetId()] = len(threads)
			threads = append(threads, Thread{Title: topic.GetTitle(), Posts: []string{topic.GetPost().GetContent()}})
		} else if reply := item.Record.GetReply(); reply != nil {
			if i, known := threadOf[cmp.Or(reply.GetTopicId(), reply.GetParentId())]; known {
				threadOf[item.Record.GetId()] = i
				threads[i].Posts = append(threads[i].Posts, reply.GetPost().GetContent())
			}
		}
		return nil
	})
	return slices.Values(threads), err
}
