package dev

import (
	"bytes"
	"io"
	"text/template"
)

// greeting is dev.json, and which of its secrets still work.
type greeting struct {
	File
	Path, MailFolder                           string
	PasswordWorks, UserKeyWorks, AgentKeyWorks bool
}

// print writes once, so that a script that waits for the first line finds the rest.
func (g greeting) print(out io.Writer) error {
	var text bytes.Buffer
	if err := welcome.Execute(&text, g); err != nil {
		return err
	}
	_, err := text.WriteTo(out)
	return err
}

var welcome = template.Must(template.New("welcome").Parse(`Hamlet is ready at {{.URL}}

{{if .PasswordWorks -}}
Sign in as {{.Email}} with the password {{.Password}}

{{end -}}
{{if not (and .PasswordWorks .UserKeyWorks) -}}
{{.Path}} has no working {{if .PasswordWorks}}key{{else if .UserKeyWorks}}password{{else}}password or key{{end}} for {{.Email}}.
If you need one, set HAMLET_DATABASE_URL to that file's database_url, and run:

{{if not .PasswordWorks}}hamlet admin reset-password --email {{.Email}}   # a new password
{{end -}}
{{if not .UserKeyWorks}}hamlet admin bootstrap --email {{.Email}}        # an active operator, with a new key
{{end}}
{{end -}}
{{with .MailFolder -}}
Mail is written to {{.}}

{{end -}}
To connect an agent of your own, give an MCP client {{.URL}}/c/{{.Community}}/mcp/oauth

{{if .AgentKeyWorks -}}
To use the demo agent, give it this configuration:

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
{{- else -}}
{{.Path}} has no working agent key. Make one on a community's Connect page.
{{- end}}

`))
