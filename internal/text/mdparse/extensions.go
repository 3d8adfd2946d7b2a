package mdparse

import (
	"regexp"

	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
)

// restOfURL ends at Chinese and Japanese punctuation too, which no space follows.
const restOfURL = `(?::\d+)?(?:[/#?][^\s<\x{3000}-\x{303F}\x{FF00}-\x{FF65}]*)?`

// Extensions are those of GitHub's markdown.
var Extensions = []parser.Extension{
	extension.NewLinkifyParser(
		extension.WithURLRegexp(regexp.MustCompile(`^(?:https?|ftp)://(?:[\w%:.~+-]+@)?[\w-]+(?:\.[\w-]+)+`+restOfURL)),
		extension.WithWWWRegexp(regexp.MustCompile(`^www(?:\.[\w-]+){2,}`+restOfURL))),
	extension.NewTableParser(),
	extension.NewStrikethroughParser(),
	extension.NewTaskListItemParser(),
	extension.NewFootnoteParser(),
}
