package redactions

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/erasure"
	"github.com/hamlet/hamlet/internal/text/secrets"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
)

const minChars = 8

// replacements are made in order. The text comes first, and the links whose slugs spell it last.
type replacements struct{ olds, news []string }

func replacementsOf(text string) (*replacements, error) {
	text = strings.ReplaceAll(strings.TrimSpace(text), "\r\n", "\n")
	switch {
	case utf8.RuneCountInString(text) < minChars:
		return nil, apierr.Invalid("text", "must be at least %d characters, without the white space around them", minChars)
	case strings.Contains(secrets.Redacted, text): //nolint:gocritic // The order is meant.
		return nil, apierr.Invalid("text", "must not be part of %s, which replaces it", secrets.Redacted)
	}
	olds := slices.Compact([]string{text, strings.ReplaceAll(text, "\n", "\r\n")})
	return &replacements{olds: olds, news: slices.Repeat([]string{secrets.Redacted}, len(olds))}, nil
}

func (r *replacements) asRedaction() erasure.Redaction {
	return erasure.Redaction{DescribeRedactionResponse: &accessv1.DescribeRedactionResponse{Olds: r.olds, News: r.news}}
}
