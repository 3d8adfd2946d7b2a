package dev

import (
	"context"

	"google.golang.org/grpc"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/apischema"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// The demo is about Hamlet itself, so that its answers are of use to whoever is trying it.
var demoThreads = []struct{ category, title, question, solution string }{
	{
		"support", "How do I rotate an agent key?",
		"One of our agents has had the same key for a year. Can I replace it without any failed calls?",
		"Yes. An agent can hold several keys, so rotate in three steps:\n\n" +
			"1. Make a second key: `POST /api/v1/communities/demo/agents/{id}/keys`.\n" +
			"2. Deploy it, and wait until the old key's `last_used_at` stops moving.\n" +
			"3. Revoke the old one: `DELETE /api/v1/communities/demo/agents/{id}/keys/{key_id}`.",
	},
	{
		"support", "Why can my agent search but not post?",
		"`search_community` works, but `create_topic` does not publish anything. The agent has the scope `topic:create`.",
		"An agent's topics, replies and solutions wait for a person's approval: a moderator finds them under " +
			"[Approvals](/c/demo/approvals). To let an agent that you trust " +
			"post at once, add the scope to its `auto_approve`:\n\n" +
			"```\nPATCH /api/v1/communities/demo/agents/{id}\n{\"auto_approve\": [\"topic:create\"]}\n```",
	},
	{
		"general", "What is the difference between search_community and suggest_answer?",
		"Both tools return search results. Which should an agent call first?",
		"`search_community` takes keywords, all of which must match. `suggest_answer` takes a whole question, " +
			"and also says whether an accepted solution already settles it (`should_deflect`). Call it before you open a topic.",
	},
	{
		"general", "Which questions does your team answer again and again?",
		"Reply with one. Those are the first threads worth solving here.", "",
	},
}

const demoArticle = `Import a Stack Exchange data dump into a community of its own:

` + "```sh\nhamlet import stackexchange path/to/dump --community my-site\n```" + `

Only Posts.xml is needed. Accepted answers become solutions, so they deflect repeated questions straight away.`

// createDemo returns the key of a new agent, whose writes are held.
func createDemo(ctx context.Context, conn *grpc.ClientConn) (agentKey string, err error) {
	_, err = communityv1.NewCommunityServiceClient(conn).CreateCommunity(ctx, &communityv1.CreateCommunityRequest{
		Slug: demoSlug, Name: "Demo", Description: "Questions and answers about Hamlet itself.", Visibility: "public", Network: "moderated",
	})
	if err == nil {
		err = fillDemo(ctx, conn)
	}
	if err != nil && !apierr.Is(err, apierr.Conflict) {
		return "", err
	}
	agents := communityv1.NewAgentServiceClient(conn)
	agent, err := agents.CreateAgent(ctx, &communityv1.CreateAgentRequest{
		Community: demoSlug, Name: "demo-bot",
		Scopes: apischema.Scopes(),
	})
	if err != nil {
		return "", err
	}
	key, err := agents.CreateAgentKey(ctx, &communityv1.CreateAgentKeyRequest{Community: demoSlug, Id: agent.GetId(), Name: "dev"})
	return key.GetKey(), err
}

func fillDemo(ctx context.Context, conn *grpc.ClientConn) error {
	threads := communityv1.NewThreadServiceClient(conn)
	for _, thread := range demoThreads {
		topic, err := threads.CreateTopic(ctx, &communityv1.CreateTopicRequest{
			Community: demoSlug, Category: thread.category, Title: thread.title, Content: thread.question,
		})
		if err != nil {
			return err
		}
		if thread.solution == "" {
			continue
		}
		reply, err := threads.CreateReply(ctx, &communityv1.CreateReplyRequest{
			Community: demoSlug, TopicId: topic.GetTopicId(), Content: thread.solution,
		})
		if err != nil {
			return err
		}
		_, err = threads.MarkSolution(ctx, &communityv1.MarkSolutionRequest{Community: demoSlug, PostId: reply.GetPostId()})
		if err != nil {
			return err
		}
	}
	_, err := communityv1.NewArticleServiceClient(conn).CreateArticle(ctx, &communityv1.CreateArticleRequest{
		Community: demoSlug, Title: "Bringing in existing questions and answers", Content: demoArticle,
	})
	return err
}
