package outline_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hamlet/hamlet/internal/text/outline"
)

func TestSections(t *testing.T) {
	t.Parallel()
	const article = "Intro.\n\n## Rotating an agent's key ##\n\nMake one.\n```\n# not a heading\n```\n\n### Notes\nRevoke it.\n\n" +
		"Notes\r\n-----\r\nAgain.\r\n\r\n##\n\n# Last"
	const own = "Make one.\n```\n# not a heading\n```"
	assert.Equal(t, []outline.Section{
		{Heading: "Rotating an agent's key", Anchor: "rotating-an-agents-key", Own: own, Whole: own + "\n\n### Notes\nRevoke it."},
		{Heading: "Notes", Anchor: "notes", Own: "Revoke it.", Whole: "Revoke it."},
		{Heading: "Notes", Anchor: "notes-1", Own: "Again.\r\n\r\n##", Whole: "Again.\r\n\r\n##"},
		{Heading: "Last", Anchor: "last"},
	}, outline.Sections(article))
	assert.Empty(t, outline.Sections("No headings."))
}
