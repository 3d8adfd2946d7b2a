package dialects

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// element is a tag of HTML or MDX, or a shortcode of Hugo, with all that it encloses.
type element struct {
	match
	name       string
	attributes attributes
	// isPaired is true if it has a closing tag, and closesItself if it ends in a slash.
	isPaired, closesItself bool
	// whole is as it was written. In inner, the elements are converted.
	whole, inner string
}

// attributes has those without a name under "0", "1" and so on.
type attributes map[string]string

var attribute = regexp.MustCompile(`(?:([\w-]+)\s*=\s*)?(?:"([^"]*)"|'([^']*)'|\{\s*["']([^"']*)["']\s*\}|\{([^{}]*)\}|([^\s"'{}]+))`)

func attributesOf(text string) attributes {
	found := attributes{}
	var unnamed int
	for _, m := range attribute.FindAllStringSubmatch(text, -1) {
		name := strings.ToLower(m[1])
		if name == "" {
			name = strconv.Itoa(unnamed)
			unnamed++
		}
		found[name] = strings.Join(m[2:], "")
	}
	return found
}

// convertElements takes a pattern whose groups are a closing slash, the name, the attributes and a final slash.
// An element stays as it is if convert returns false.
func convertElements(pattern *regexp.Regexp, text string, convert func(element) (string, bool)) string {
	tags := matches(pattern, text)
	closing := pairUp(tags)
	var between func(start, end, first, last int) string
	between = func(start, end, first, last int) string {
		var converted strings.Builder
		for i := first; i < last; i++ {
			tag := tags[i]
			if tag.groups[1] != "" {
				continue
			}
			e := element{match: tag, name: tag.groups[2], attributes: attributesOf(tag.groups[3]), closesItself: tag.groups[4] != ""}
			stop, unchanged := tag.end, tag.groups[0]
			if j, isPaired := closing[i]; isPaired {
				e.isPaired, e.inner = true, between(tag.end, tags[j].start, i+1, j)
				i, stop, unchanged = j, tags[j].end, unchanged+e.inner+tags[j].groups[0]
			}
			e.whole = text[tag.start:stop]
			replacement, ok := convert(e)
			if !ok {
				replacement = unchanged
			}
			converted.WriteString(text[start:tag.start] + replacement)
			start = stop
		}
		return converted.String() + text[start:end]
	}
	return between(0, len(text), 0, len(tags))
}

// pairUp maps each opening tag's index to that of its closing tag. Pairs never overlap.
func pairUp(tags []match) map[int]int {
	const maxOpen = 200
	closing := map[int]int{}
	var open []int
	for i, tag := range tags {
		if tag.groups[1] == "" {
			if tag.groups[4] == "" {
				open = append(open[max(0, len(open)-maxOpen):], i)
			}
			continue
		}
		for j, opening := range slices.Backward(open) {
			if strings.EqualFold(tags[opening].groups[2], tag.groups[2]) {
				closing[opening], open = i, open[:j]
				break
			}
		}
	}
	return closing
}

// asSection returns only the text of an element in the middle of a line, such as a table's row.
func (e element) asSection(firstLine string) string {
	if !e.opensLine && !strings.Contains(e.inner, "\n") {
		return e.inner
	}
	return e.indented("\n"+firstLine+"\n") + e.inner + e.indented("\n"+sectionEnd+"\n")
}

var marker = regexp.MustCompile(sectionStart + ".|" + sectionEnd)

// oneLine is for an element that cannot have blocks in it.
func (e element) oneLine() string {
	return strings.Join(strings.Fields(marker.ReplaceAllString(e.inner, "")), " ")
}

func link(label, address string) string {
	if strings.ContainsAny(address, " ()") {
		address = "<" + address + ">"
	}
	return "[" + label + "](" + address + ")"
}

// asLink links the element's text or, if it has a title or code too, only its title.
func (e element) asLink(title, address string) string {
	if text := e.oneLine(); text == "" || title == "" && !strings.Contains(text, blockMask) {
		return link(cmp.Or(text, title, address), address)
	}
	e.opensLine = true
	return e.asSection(titled(link(cmp.Or(title, address), address)))
}
