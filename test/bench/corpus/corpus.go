// Package corpus gives benchmarks their threads, made up or from a dump, and queries about them.
package corpus

import (
	"iter"
	"strings"
)

// Thread is opened by its first post. If it is solved, the second is the solution.
type Thread struct {
	Title  string
	Posts  []string
	Solved bool
}

// Threads can be read again and again, and are the same each time.
type Threads = iter.Seq[Thread]

// First ends the threads after so many posts.
func First(posts int, threads Threads) Threads {
	return func(yield func(Thread) bool) {
		left := posts
		for thread := range threads {
			thread.Posts = thread.Posts[:min(left, len(thread.Posts))]
			thread.Solved = thread.Solved && len(thread.Posts) > 1
			if left -= len(thread.Posts); !yield(thread) || left == 0 {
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
