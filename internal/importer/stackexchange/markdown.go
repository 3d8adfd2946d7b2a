package stackexchange

import (
	"fmt"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	tables "github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
)

// markdown converts the HTML of one site's posts.
type markdown struct {
	converter *converter.Converter
	site      string // for relative links
}

func newMarkdown(site string) markdown {
	c := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(commonmark.WithListEndComment(false)),
		strikethrough.NewStrikethroughPlugin(),
		tables.NewTablePlugin(tables.WithCellPaddingBehavior(tables.CellPaddingBehaviorMinimal), tables.WithNewlineBehavior(tables.NewlineBehaviorPreserve)),
	))
	return markdown{converter: c, site: site}
}

func (m markdown) convert(body string) (string, error) {
	content, err := m.converter.ConvertString(body, converter.WithDomain(m.site))
	if err != nil {
		return "", fmt.Errorf("its HTML cannot be read (%w)", err)
	}
	return content, nil
}
