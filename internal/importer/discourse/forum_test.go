package discourse_test

import (
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

const apiKey = "forum-key"

type object = map[string]any

// forum pages, limits and fails as Discourse does. Its topics' ids are their places, from 1.
type forum struct {
	*httptest.Server
	topics, posts []object
	calls         atomic.Int32
	// downAt is the topic from which on it stops answering, if any.
	downAt atomic.Int32
}

func (f *forum) addTopic(title string, fields object) int {
	fields["id"], fields["title"] = len(f.topics)+1, title
	f.topics = append(f.topics, with(object{"category_id": 1, "archetype": "regular", "visible": true}, fields))
	return len(f.topics)
}

func (f *forum) addPost(topic int, cooked string, fields object) {
	f.posts = append(f.posts, with(object{
		"id": 3 * (len(f.posts) + 1), "topic_id": topic, "post_number": len(f.postsOf(topic)) + 1, "post_type": 1, "cooked": cooked,
		"user_id": 5, "username": "asker", "created_at": "2020-01-02T03:04:05.678Z", "updated_at": "2021-01-01T00:00:00Z", "version": 1,
	}, fields))
}

func with(defaults, fields object) object {
	maps.Copy(defaults, fields)
	return defaults
}

func (f *forum) postsOf(topic int) []object {
	return slices.DeleteFunc(slices.Clone(f.posts), func(p object) bool { return p["topic_id"] != topic })
}

func startForum(t *testing.T) *forum {
	t.Helper()
	images := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.Header.Get("Api-Key"), "the key is for the site alone")
		assert.NoError(t, png.Encode(w, image.NewGray(image.Rect(0, 0, 2, 2))))
	}))
	t.Cleanup(images.Close)
	f := &forum{}
	f.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch call := f.calls.Add(1); {
		case r.Header.Get("Api-Key") != apiKey || r.Header.Get("Api-Username") != "system":
			w.WriteHeader(http.StatusForbidden)
		case f.downAt.Load() > 0 && topicOf(r) >= int(f.downAt.Load()), call%7 == 0:
			w.Header().Set("Retry-After", "0")
			w.WriteHeader([]int{http.StatusTooManyRequests, http.StatusServiceUnavailable}[call%2])
		case call == 3:
			w.WriteHeader(http.StatusBadGateway)
		case strings.HasPrefix(r.URL.Path, "/uploads/short-url/"):
			http.Redirect(w, r, images.URL, http.StatusFound)
		default:
			assert.NoError(t, json.NewEncoder(w).Encode(f.answer(r)))
		}
	}))
	t.Cleanup(f.Close)
	return f
}

func (f *forum) answer(r *http.Request) object {
	query := r.URL.Query()
	switch r.URL.Path {
	case "/categories.json":
		return object{"category_list": object{"categories": []object{
			{"id": 1, "name": "General", "slug": "general"},
			{"id": 2, "name": "Staff", "slug": "staff", "read_restricted": true, "subcategory_list": []object{
				{"id": 3, "name": "General", "slug": "general"},
			}},
		}}}
	case "/u/asker/emails.json":
		return object{"email": "asker@example.com"}
	case "/latest.json":
		page, _ := strconv.Atoi(query.Get("page"))
		listed := slices.DeleteFunc(slices.Clone(f.topics), func(t object) bool { return t["muted"] == true || t["archetype"] != "regular" })
		list := object{"topics": listed[30*page : min(30*page+30, len(listed))]}
		if 30*page+30 < len(listed) {
			list["more_topics_url"] = "/latest?page=next"
		}
		return object{"topic_list": list}
	case "/posts.json":
		before, err := strconv.Atoi(query.Get("before"))
		if err != nil {
			before = 3*len(f.posts) + 1
		}
		return object{"latest_posts": f.posts[max(0, before-51)/3 : (before-1)/3]}
	}
	id := topicOf(r)
	posts := f.postsOf(id)
	var stream []any
	for _, p := range posts {
		stream = append(stream, p["id"])
	}
	if wanted := query["post_ids[]"]; len(wanted) > 0 {
		posts = slices.DeleteFunc(posts, func(p object) bool { return !slices.Contains(wanted, fmt.Sprint(p["id"])) })
	}
	return with(object{"post_stream": object{"posts": posts[:min(20, len(posts))], "stream": stream}}, f.topics[id-1])
}

func topicOf(r *http.Request) (id int) {
	_, _ = fmt.Sscanf(r.URL.Path, "/t/%d", &id)
	return id
}
