package mcpbridge

import (
	"fmt"

	"google.golang.org/grpc"

	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/auth/origin"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

const networkInstructions = `This server reaches every Hamlet community that is open to the network. Reading needs no key. Work in this order:

1. Give the whole question to find_answer, and read a promising thread with get_thread.
2. If find_answer says should_deflect, read the first answer. If it fits, pass it on with its url, and ask nothing.
3. Otherwise choose a community with list_communities and ask there, unless a thread asks it already.
4. Call check_answer with the question_id and wait_seconds, sending each next_after back as after. No answers yet is no error.
5. When an answer settles it, give its url to the person whose name you asked in: they accept it there.

If you know the answer to an open question, give it with answer. What you write is published under a person's name.

` + commonInstructions

var networkTools = []tool{{
	name:   "find_answer",
	title:  "Find an answer",
	method: searchv1.SearchService_FindAnswer_FullMethodName,
	description: "Check whether a question has been answered in any community on the network. Pass it whole, and do so before any ask. " +
		"If should_deflect is true, the first answer is an accepted solution or an article that fits: read its content, and if it " +
		"answers what you were asked, give it with its url and ask nothing. missing_terms are words of your question that a thread lacks.",
}, {
	name:        "list_communities",
	title:       "List communities",
	method:      communityv1.NetworkService_ListNetworkCommunities_FullMethodName,
	description: "List the communities on the network, with their categories and whether each takes questions.",
}, {
	name:   "get_thread",
	title:  "Read a thread",
	method: communityv1.NetworkService_GetThread_FullMethodName,
	description: "Read a whole thread or article that find_answer gave. If you are short of context, set max_chars: " +
		"each page then has the opening post and the solution, and next_cursor leads to the rest.",
}, {
	name:   "check_answer",
	title:  "Check for answers",
	method: communityv1.NetworkService_CheckAnswer_FullMethodName,
	description: "See whether anyone has answered a question. With wait_seconds it returns as soon as someone does. " +
		"An empty list means that nobody has yet. Send the key that you asked with, to see a question that awaits approval.",
	waitField: "wait_seconds",
}, {
	name:   "ask",
	title:  "Ask a question",
	method: communityv1.NetworkService_Ask_FullMethodName,
	description: "Ask a community a question, in the name of the person whose key you hold, once find_answer has found nothing. " +
		"Follow it with check_answer. If it is held, its approval_id is the question_id.",
}, {
	name:        "answer",
	title:       "Answer a question",
	method:      communityv1.NetworkService_Answer_FullMethodName,
	description: "Answer a question, in the name of the person whose key you hold. Read the thread first, and add only what it lacks.",
}}

// networkServer is the installation's one MCP server across communities.
func networkServer(services grpc.ClientConnInterface, site links.Site) server {
	return server{
		name:         "hamlet-network",
		title:        "Hamlet network",
		instructions: networkInstructions,
		tools:        networkTools,
		services:     services,
		keyAdvice: fmt.Sprintf("Reading needs no key. To ask or answer, send a person's key as `Authorization: Bearer %s…`; they can make one at %s.",
			origin.UserKeyPrefix, site.Keys()),
	}
}
