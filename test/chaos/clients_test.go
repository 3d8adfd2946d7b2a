//go:build chaos

package chaos_test

import (
	"cmp"
	"context"
	cryptorand "crypto/rand"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/test/harness"
)

var vocabulary = strings.Fields("disk quota backup proxy token cache shard volume ingress probe")

// client is two agents and a moderator. As the manual tells agents to, it retries a call that fails because of a fault.
type client struct {
	moderator, trusted, held harness.Client
	book                     *ledger
	random                   *rand.Rand
	// topic is where it replies, and solved says that it has a solution.
	topic  string
	solved bool
}

func (s site) newClient(book *ledger, random *rand.Rand) *client {
	c := &client{moderator: s.Operator, book: book, random: random}
	_, c.trusted = s.Operator.NewAgent(slug, "trusted", apischema.GatedScopes()...)
	_, c.held = s.Operator.NewAgent(slug, "held")
	return c
}

// work finishes the step that it is on when ctx ends.
func (c *client) work(ctx context.Context, pause time.Duration) (err error) {
	for ; ctx.Err() == nil && err == nil; time.Sleep(pause) {
		switch n := c.random.IntN(10); {
		case c.topic == "" || n < 1:
			err = c.post("topic")
		case n < 8:
			err = c.post("reply")
		case n < 9:
			_, err = c.retry(func() outcome { return overMCP(c.trusted, slug, "suggest_answer", object{"question": c.words()}) }, succeeded)
		default:
			_, err = c.retry(func() outcome { return overREST(c.trusted, "GET "+community+"/topics/"+c.topic, nil) }, succeeded)
		}
	}
	return err
}

func (c *client) words() string {
	words := make([]string, 3+c.random.IntN(5))
	for i := range words {
		words[i] = vocabulary[c.random.IntN(len(vocabulary))]
	}
	return strings.Join(words, " ")
}

func (c *client) post(noun string) error {
	e := &entry{marker: cryptorand.Text(), noun: noun, held: c.random.IntN(3) == 0}
	e.content = e.marker + " every " + c.words()
	c.book.add(e)
	send := c.sender(e)
	if e.held {
		return c.holdAndDecide(e, send)
	}
	if givesUp := c.random.IntN(4) == 0; givesUp {
		only := send()
		if only.transient() {
			c.book.abandoned.Add(1)
			return nil
		}
		send = func() outcome { return only }
	}
	got, err := c.write(send, succeeded)
	if err != nil {
		return err
	}
	e.fate = published
	e.id = cmp.Or(got.content.Get("post_id").Str, got.content.Get("topic_id").Str)
	if noun == "topic" {
		c.topic, c.solved = e.id, false
		return nil
	}
	return c.change(e)
}

// sender returns a function that repeats one call. It picks REST or MCP, with or without an idempotency key.
func (c *client) sender(e *entry) func() outcome {
	agent := c.trusted
	route := "/topics/" + c.topic + "/replies"
	arguments := object{"topic_id": c.topic, "content": e.content}
	if e.held {
		agent = c.held
	}
	if e.noun == "topic" {
		route = "/topics"
		arguments = object{"category": "general", "title": c.words(), "content": e.content}
	}
	if c.random.IntN(2) == 0 {
		arguments["idempotency_key"] = e.marker
	}
	if c.random.IntN(2) == 0 {
		return func() outcome { return overMCP(agent, slug, "create_"+e.noun, arguments) }
	}
	return func() outcome { return overREST(agent, "POST "+community+route, arguments) }
}

func (c *client) holdAndDecide(e *entry, send func() outcome) error {
	got, err := c.write(send, apierr.ApprovalRequired)
	if err != nil {
		return err
	}
	e.fate = published
	e.id = got.content.Get("details.approval_id").Str
	verb, body := "/approve", object{}
	if c.random.IntN(3) == 0 {
		e.fate = rejected
		verb, body = "/reject", object{"reason": "No."}
	}
	return c.moderate("POST /approvals/"+e.id+verb, body, apierr.Conflict)
}

// change now and then edits, deletes or accepts a reply that has just been published.
func (c *client) change(e *entry) error {
	switch n := c.random.IntN(10); {
	case n == 0:
		e.edited = true
		e.content = e.marker + " every edited " + c.words()
		return c.moderate("PATCH /posts/"+e.id, object{"content": e.content}, succeeded)
	case n == 1:
		e.fate = deleted
		return c.moderate("DELETE /posts/"+e.id, nil, apierr.NotFound)
	case n == 2 && !c.solved:
		e.solves, c.solved = true, true
		return c.moderate("POST /posts/"+e.id+"/solution", nil, succeeded)
	default:
		return nil
	}
}

// moderate counts the error ifDone as success on a retry, since the earlier attempt may have taken effect.
func (c *client) moderate(route string, body object, ifDone apierr.Code) error {
	var attempts int
	_, err := c.write(func() outcome {
		got := overREST(c.moderator, strings.Replace(route, " ", " "+community, 1), body)
		attempts++
		if attempts > 1 && got.code == ifDone {
			got.code = succeeded
		}
		return got
	}, succeeded)
	return err
}

func (c *client) write(call func() outcome, want apierr.Code) (outcome, error) {
	got, err := c.retry(call, want)
	if err == nil {
		c.book.writes.Add(1)
	}
	return got, err
}

func (c *client) retry(call func() outcome, want apierr.Code) (outcome, error) {
	got := call()
	for start := time.Now(); got.transient() && time.Since(start) < recoveryTimeout; got = call() {
		c.book.repeated.Add(1)
		time.Sleep(100 * time.Millisecond)
	}
	if got.code != want {
		return got, fmt.Errorf("want %s, got %s: %s", want, got.code, got.text)
	}
	return got, nil
}
