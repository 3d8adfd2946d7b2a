package input

import (
	"regexp"
	"strings"
	"time"

	"github.com/hamlet/hamlet/internal/api/apierr"
)

// lostPlus matches an offset such as +01:00 whose unescaped plus was decoded from a URL as a space.
var lostPlus = regexp.MustCompile(`(:[\d.]+) (\d)`)

var spacing = strings.NewReplacer(" +", "+", " -", "-", " ", "T")

// OptionalTime reads an ISO 8601 date or time, which is in UTC unless it has an offset. It returns nil for empty text.
func OptionalTime(path, text string) (*time.Time, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil, nil
	}
	text = spacing.Replace(lostPlus.ReplaceAllString(strings.ToUpper(text), "$1+$2"))
	for _, layout := range []string{time.DateOnly, "2006-01-02T15:04", "2006-01-02T15:04:05", "20060102", "20060102T150405"} {
		for _, zone := range []string{"", "Z07:00", "Z0700", "Z07"} {
			if moment, err := time.Parse(layout+zone, text); err == nil {
				return &moment, nil
			}
		}
	}
	return nil, apierr.Invalid(path, "must be an ISO 8601 date (YYYY-MM-DD) or time, such as 2026-01-31 or 2026-01-31T09:00:00+01:00")
}
