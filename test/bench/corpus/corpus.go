// Package corpus gives benchmarks their threads, synthetic or from a dump, and queries about them.
package corpus

import (
	"iter"
	"strings"
)

// Thread is a question, in its first post, and the replies. If it is solved, the second post is the solution.
type Thread struct {
	Title  string
	Posts  []string
	Solved bool
}

// Threads can be iterated repeatedly, with the same result each time.
type Threads = iter.Seq[Thread]

// First truncates the threads to the given number of posts.
func First(posts int, threads Threads) Threads {
	return func(yield func(Thread) bool) {
		left := posts
		for thread := range threads {
			thread.Posts = thread.Posts[:min(left, len(thread.Posts))]
			thread.Solved = thread.Solved && len(thread.Posts) > 1
			left -= len(thread.Posts)
			if !yield(thread) || left == 0 {
				return
			}
		}
	}
}

// commonWords has the commonest first. Hamlet and Postgres both leave them out of a question.
var commonWords = strings.Fields(`the to a of is and in that it i for you be this are as with can on an or not have
	if but by we what there from which they some so how will more at do has your about other these was
	then its any their when such each all into only very my no does them than where been just out why`)

var isCommon = func() map[string]bool {
	set := map[string]bool{}
	for _, word := range commonWords {
		set[word] = true
	}
	return set
}()
