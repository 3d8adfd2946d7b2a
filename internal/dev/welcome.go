package dev

import "text/template"

var welcome = template.Must(template.New("welcome").Parse(`Hamlet is ready at {{.URL}}

Sign in as {{.Email}} with the password {{.Password}}

Give an MCP client this configuration:

{
  "mcpServers": {
    "hamlet": {
      "type": "http",
      "url": "{{.URL}}/c/{{.Community}}/mcp",
      "headers": { "Authorization": "Bearer {{.AgentKey}}" }
    }
  }
}

Or make a first tool call now:

curl -s {{.URL}}/c/{{.Community}}/mcp \
  -H 'Authorization: Bearer {{.AgentKey}}' -H 'Content-Type: application/json' \
  -d '{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "suggest_answer",
       "arguments": {"question": "How do I rotate an agent key?"}}}'

`))
