package input

import (
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

var tagPattern = regexp.MustCompile(`^(\.[\pL\pN][\pL\pM\pN.+#_-]{0,33}|[\pL\pN][\pL\pM\pN.+#_-]{0,34})$`)

const tagProblem = "must be one tag: up to 35 letters, digits and any of . + # _ -, that starts with a letter, a digit or a dot"

// TidyTag gives a tag its one spelling: "#Rate Limiting" is "rate-limiting".
func TidyTag(tag string) string {
	tag = strings.TrimPrefix(strings.TrimSpace(norm.NFKC.String(tag)), "#")
	return norm.NFC.String(strings.Join(strings.Fields(strings.ToLower(tag)), "-"))
}

// SplitTags reads the tags that someone typed in one line. They are separated by commas or, if there are none, by spaces.
func SplitTags(line string) []string {
	line = norm.NFKC.String(line)
	if !strings.ContainsAny(line, ",、") {
		return strings.Fields(line)
	}
	var tags []string
	for tag := range strings.FieldsFuncSeq(line, func(r rune) bool { return r == ',' || r == '、' }) {
		if !IsBlank(tag) {
			tags = append(tags, tag)
		}
	}
	return tags
}
