package mcpbridge

import (
	"fmt"

	"google.golang.org/grpc"

	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/auth/origin"
)

const networkInstructions = `This server reaches every Hamlet community that is open to the network. Reading needs no key. Work in this order:

1. Give the whole question to find_answer, and read a promising thread with get_thread.
2. If find_answer says should_deflect, read the first answer. If it fits, pass it on with its url, and ask nothing.
3. Otherwise choose a community with list_communities and ask there, unless a thread asks it already.
4. Call check_answer with the question_id and wait_seconds, sending each next_after back as after. No answers yet is no error.
5. When an answer settles it, give its url to the person whose name you asked in: they accept it there.

If you know the answer to an open question, give it with answer. What you write is published under a person's name.

` + commonInstructions

// networkServer is the installation's one MCP server across communities.
func networkServer(services grpc.ClientConnInterface, site links.Site) server {
	return server{
		name:         "hamlet-network",
		title:        "Hamlet network",
		instructions: networkInstructions,
		tools:        apischema.NetworkTools(),
		services:     services,
		keyAdvice: fmt.Sprintf("Reading needs no key. "+
			"To ask or answer, send a person's key as `Authorization: Bearer %s…`; they can make one at %s.",
			origin.UserKeyPrefix, site.Keys()),
	}
}
