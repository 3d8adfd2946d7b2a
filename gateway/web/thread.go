package web

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/hamlet/hamlet/internal/api/apierr"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

const (
	topicPath = "/c/{community}/t/{topic_id}"
	postPath  = topicPath + "/posts/{post_id}"
	// Deeper indents would not fit on a phone.
	maxIndent = 3
	// maxPageChars bounds the memory for one page of a thread. It fits about 500 short replies.
	maxPageChars = 250_000
)

func (s *site) threadRoutes() {
	s.page(topicPath, s.threadPage)
	s.form(topicPath+"/replies", s.threadPage, func(v *visit) (outcome, error) {
		reply, err := submit(v, s.threads.CreateReply)
		return outcome{Next: local(reply.GetUrl()), Notice: succeeded("Your reply is posted.")}, err
	})
	s.form(topicPath+"/lock", s.threadPage, func(v *visit) (outcome, error) {
		topic, err := submit(v, s.threads.UpdateTopic)
		if topic.GetLocked() {
			return outcome{Next: v.fillPath(topicPath), Notice: succeeded("The topic is locked.")}, err
		}
		return outcome{Next: v.fillPath(topicPath), Notice: succeeded("The topic is unlocked.")}, err
	})
	s.form(topicPath+"/duplicate", s.threadPage, rpcAction(s.threads.UpdateTopic, "The topic is closed as a duplicate.", topicPath))
	s.form(topicPath+"/reopen", s.threadPage, rpcAction(s.threads.UpdateTopic, "The topic is open again.", topicPath))
	s.form(topicPath+"/delete", s.threadPage, rpcAction(s.threads.DeleteTopic, "The topic is deleted.", "/c/{community}"))
	s.form(postPath+"/delete", s.threadPage, s.deleteReply)
	s.form(postPath+"/solution", s.threadPage,
		rpcAction(s.threads.MarkSolution, "The reply is accepted as the solution.", topicPath+"#post-{post_id}"))
	s.form(postPath+"/unmark", s.threadPage, rpcAction(s.threads.UnmarkSolution, "The topic is unsolved again.", topicPath))
}

// deleteReply returns to the same page of the thread, unless the deleted reply is that page's cursor.
func (s *site) deleteReply(v *visit) (outcome, error) {
	do := rpcAction(s.threads.DeletePost, "The reply is deleted.", topicPath)
	if v.Query("cursor") == v.r.PathValue("post_id") {
		return do(v)
	}
	return keepListPosition(do)(v)
}

// branch is a post, followed by all the replies that descend from it.
type branch []threadPost

type threadPost struct {
	*communityv1.Post
	Visit  *visit
	Topic  *communityv1.Topic
	Indent int
	// Parent is set where the indent does not show which post this one answers.
	Parent *communityv1.Post
	thread *communityv1.Thread
}

// MayAccept reports whether the visitor may choose the thread's solution.
func (p threadPost) MayAccept() bool { return p.Visit.Owns(p.thread.GetPosts()[0]) }

// MayDelete is false for an author's own topic if others have replied, or may have replied on another page.
func (p threadPost) MayDelete() bool {
	if p.GetId() != p.Topic.GetId() || p.Visit.Is("moderator") {
		return true
	}
	var own int32
	for _, post := range p.thread.GetPosts()[1:] {
		if !post.GetDeleted() && p.Visit.Owns(post) {
			own++
		}
	}
	return own == p.Topic.GetReplyCount()
}

func (s *site) threadPage(v *visit) error {
	request := &communityv1.GetTopicRequest{
		Community: v.slug(),
		TopicId:   v.r.PathValue("topic_id"),
		Cursor:    v.Query("cursor"),
		MaxChars:  new(int32(maxPageChars)),
	}
	thread, err := s.threads.GetTopic(v.ctx, request)
	if replyIsGone := apierr.Is(err, apierr.InvalidRequest) && request.GetCursor() != ""; replyIsGone {
		if v.r.Method == http.MethodGet {
			v.refuse(apierr.New(apierr.NotFound, "The reply that this link led to is gone. Here is its thread."))
		}
		request.Cursor = ""
		thread, err = s.threads.GetTopic(v.ctx, request)
	}
	if err != nil {
		return err
	}
	data := struct {
		*communityv1.Thread
		Opening, Solution branch
		Replies           []branch
		ReplyTo           *communityv1.Post
		Original          *communityv1.Topic
		Watch             *watchButton
	}{Thread: thread, Watch: v.watchButton("topics", thread.GetTopic().GetId(), "topic")}
	if data.Watch != nil && data.Watch.GetHasNews() {
		v.markRead(thread.GetTopic().GetId())
	}
	if id := thread.GetTopic().GetDuplicateOf().GetValue(); id != "" {
		// The visitor may not be allowed to see it.
		original, _ := s.threads.GetTopic(v.ctx, &communityv1.GetTopicRequest{Community: v.slug(), TopicId: id, MaxChars: new(int32(1))})
		data.Original = original.GetTopic()
	}
	for _, b := range branches(v, thread) {
		switch {
		case b[0].GetId() == thread.GetTopic().GetId():
			data.Opening = b
		case b[0].GetIsSolution():
			data.Solution = b
		default:
			data.Replies = append(data.Replies, b)
		}
	}
	slices.SortStableFunc(data.Replies, func(x, y branch) int { return cmp.Compare(usefulness(y), usefulness(x)) })
	if id := v.Param("parent_post_id"); id != "" {
		// If the post has gone, the reply is to the topic.
		data.ReplyTo, _ = s.threads.GetPost(v.ctx, &communityv1.GetPostRequest{Community: v.slug(), PostId: id})
	}
	return render(v, "thread", thread.GetTopic().GetTitle(), data)
}

// usefulness orders the replies of a page: the most helpful first, and outdated ones last.
func usefulness(b branch) int32 {
	if b[0].GetOutdated() {
		return -1
	}
	return b[0].GetHelpfulCount()
}

// branches arranges a page's posts into trees. The solution starts a branch, and so does a reply whose parent is on another page.
func branches(v *visit, thread *communityv1.Thread) (all []branch) {
	byID := map[string]*communityv1.Post{}
	children := map[string][]*communityv1.Post{}
	for _, post := range thread.GetPosts() {
		byID[post.GetId()] = post
	}
	var roots []*communityv1.Post
	for _, post := range thread.GetPosts() {
		if parent := post.GetParentPostId().GetValue(); byID[parent] == nil || post.GetIsSolution() {
			roots = append(roots, post)
		} else {
			children[parent] = append(children[parent], post)
		}
	}
	var descend func(b branch, post *communityv1.Post, depth int) branch
	descend = func(b branch, post *communityv1.Post, depth int) branch {
		entry := threadPost{Post: post, Visit: v, Topic: thread.GetTopic(), Indent: min(depth, maxIndent), thread: thread}
		if parent := post.GetParentPostId().GetValue(); parent != "" && (depth == 0 || depth > maxIndent) {
			entry.Parent = cmp.Or(byID[parent], &communityv1.Post{Id: parent})
		}
		b = append(b, entry)
		for _, child := range children[post.GetId()] {
			b = descend(b, child, depth+1)
		}
		return b
	}
	for _, root := range roots {
		all = append(all, descend(nil, root, 0))
	}
	return all
}
