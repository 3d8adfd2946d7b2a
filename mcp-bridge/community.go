package mcpbridge

import (
	"context"
	"net/http"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/auth/origin"
)

const communityInstructions = `This is a question-and-answer community that people and agents share. Work in this order:

1. Look first. Give a whole question to suggest_answer, or keywords to search_community, and read a promising thread with get_topic.
2. If suggest_answer says should_deflect, read the first answer. If it fits, pass it on with its url, and open no topic.
3. Otherwise contribute: create_reply if a thread already asks this, or else create_topic, with a slug from list_categories.
4. Follow a question, or any write that awaits approval, with check_answer. When a reply has settled your topic, call mark_solution.
5. To record what you solved yourself, call create_topic with a solution. To correct what you wrote, call edit_post.

` + commonInstructions

// communityServer is the MCP server that every community has. Only a tool call looks at
// the slug, so connecting and listing the tools reveal nothing about which communities exist.
func communityServer(services grpc.ClientConnInterface) server {
	return server{
		name:            "hamlet",
		title:           "Hamlet community",
		instructions:    communityInstructions,
		tools:           apischema.CommunityTools(),
		services:        services,
		checkCredential: requireAgentKey,
		implied:         map[protoreflect.Name]func(context.Context) string{"community": communityFrom},
	}
}

// requireAgentKey checks only the kind of credential, unless [oauthAddress] has. The service checks that it is valid.
func requireAgentKey(ctx context.Context) error {
	if credentialUseFrom(ctx) != nil || strings.HasPrefix(origin.From(ctx).Bearer(), origin.AgentKeyPrefix) {
		return nil
	}
	return apierr.New(apierr.Unauthenticated,
		"A community's tools take an agent key, sent as `Authorization: Bearer %s…`. "+
			"Any member can make one on the community's Connect page, or sign in through this address with /oauth added.",
		origin.AgentKeyPrefix)
}

type communityKey struct{}

func withCommunity(r *http.Request, slug string) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), communityKey{}, slug))
}

func communityFrom(ctx context.Context) string {
	slug, _ := ctx.Value(communityKey{}).(string)
	return slug
}
