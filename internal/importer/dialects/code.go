package dialects

import (
	"path"
	"regexp"
	"strconv"
	"strings"
)

// Unicode sets these characters aside for a program's own use. Any that a file has are dropped.
const (
	spanMask     = "\uFDD0"
	blockMask    = "\uFDD1"
	maskEnd      = "\uFDD2"
	sectionStart = "\uFDD3"
	sectionEnd   = "\uFDD4"
)

var (
	reserved    = regexp.MustCompile("[" + spanMask + "-" + sectionEnd + "]")
	placeholder = regexp.MustCompile("([" + spanMask + blockMask + `])(\d+)` + maskEnd)

	openingFence = regexp.MustCompile("^(?:(`{3,})([^`]*)|(~{3,})(.*))$")
	// After one of these lines, indented text is its body and no code.
	opensBody = regexp.MustCompile(`^(?:[ \t<>:{]|[-+*][ \t]|\d+[.)][ \t]|!!!|\?\?\?|===|\[\^)`)
	// A comment is matched too, since it may have a backtick, and code may have its opening.
	spanOrComment = regexp.MustCompile(`(?s:<!--.*?-->|\{#\s.*?#\}|\{%-? *comment *-?%\}.*?endcomment *-?%\})|` +
		"\\\\[`<\\[]|```[^`\n]+```|``(?:[^`\n]|`[^`\n])+``|`(?:[^`\n]|\n[ \t]*[^`\\s])+`")
)

func (c *converter) hide(kind, code string) string {
	c.masked = append(c.masked, code)
	return kind + strconv.Itoa(len(c.masked)-1) + maskEnd
}

// mask puts placeholders in place of a file's code, and drops its comments.
func (c *converter) mask(file, text string) string {
	lines := strings.Split(c.hugoValues(reserved.ReplaceAllString(text, "")), "\n")
	return replace(spanOrComment, strings.Join(c.maskBlocks(file, lines), "\n"), func(m match) string {
		if isComment := m.groups[0][0] == '<' || m.groups[0][0] == '{'; isComment {
			return ""
		}
		return c.hide(spanMask, c.unmask(m.groups[0]))
	})
}

func (c *converter) maskBlocks(file string, lines []string) (masked []string) {
	indentIsCode, followsText := path.Ext(file) != ".mdx", false
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		prefix := linePrefix.FindString(line)
		indent, rest := splitIndent(line)
		fence := openingFence.FindStringSubmatch(line[len(prefix):])
		switch {
		case rest == "":
			followsText = false
		case len(indent) >= 4 && indentIsCode && !followsText && fence == nil:
			line = line[:len(line)-len(rest)] + c.hide(spanMask, rest)
		case fence != nil:
			marker, info := fence[1]+fence[3], fence[2]+fence[4]
			code := fenced(lines[i+1:], prefix, marker)
			i += len(code) + 1
			if strings.TrimSpace(info) == "mdx-code-block" { // Docusaurus reads it as if it had no fence.
				masked = append(masked, code...)
				continue
			}
			line = prefix + c.maskFence(file, marker, info, code)
		default:
			followsText = true
			if len(indent) < 4 {
				indentIsCode = path.Ext(file) != ".mdx" && !opensBody.MatchString(line)
			}
		}
		masked = append(masked, line)
	}
	return masked
}

// fenced returns the lines before a closing fence, without the prefix that the opening one has.
func fenced(lines []string, prefix, marker string) (code []string) {
	quotes := strings.Count(prefix, ">")
	for _, line := range lines {
		var cut, seen int
		for ; cut < len(line) && (seen < quotes || cut < len(prefix)); cut++ {
			if line[cut] == '>' && seen < quotes {
				seen++
			} else if line[cut] != ' ' && line[cut] != '\t' {
				break
			}
		}
		indent, rest := splitIndent(strings.TrimRight(line[cut:], " \t"))
		if len(indent) < 4 && strings.HasPrefix(rest, marker) && strings.Trim(rest, marker[:1]) == "" {
			break
		}
		code = append(code, line[cut:])
	}
	return code
}

var (
	language = regexp.MustCompile(`^\s*(?:\{\s*\.)?([\w+#-]+)(?:$|[^=\w+#-])`)
	// Some sites colour a terminal's output with tags.
	terminalColour = regexp.MustCompile(`</?(?:font|span|b|i|u)(?: (?:color|style)="[^"]*")?>`)
)

// maskFence keeps only the language and the title of all that dialects put after a fence.
func (c *converter) maskFence(file, marker, info string, lines []string) string {
	name, code := "", strings.Join(lines, "\n")
	if found := language.FindStringSubmatch(info); found != nil {
		name = found[1]
	}
	options := attributesOf(info)
	switch {
	case options["file"] != "" && strings.TrimSpace(code) == "":
		_, code, _ = c.read(file, strings.TrimPrefix(options["file"], "<rootDir>"))
	case name == "console" && strings.Contains(code, "<font color="):
		code = terminalColour.ReplaceAllString(code, "")
	default:
		code = c.includesInCode(file, code)
	}
	return c.codeBlock(marker, name, options["title"], code)
}

// codeBlock returns a placeholder. It lengthens the fence if the code has one.
func (c *converter) codeBlock(marker, language, title, code string) string {
	code = reserved.ReplaceAllString(code, "")
	for strings.Contains("\n"+code, "\n"+marker) {
		marker += marker[:1]
	}
	if title != "" {
		title = "`" + title + "`\n\n"
	}
	return c.hide(blockMask, title+marker+language+"\n"+strings.TrimSuffix(code, "\n")+"\n"+marker)
}

func (c *converter) unmask(text string) string {
	var unmasked strings.Builder
	var copied int
	for _, m := range matches(placeholder, text) {
		i, _ := strconv.Atoi(m.groups[2])
		code := c.masked[i]
		if m.groups[1] == blockMask {
			code = m.indented(code)
			if !m.opensLine {
				code = m.indented("\n") + code + m.indented("\n")
			}
		}
		unmasked.WriteString(text[copied:m.start] + code)
		copied = m.end
	}
	return unmasked.String() + text[copied:]
}
