package web

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/hamlet/hamlet/internal/api/eventtype"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func (s *site) auditRoutes() {
	s.page(adminPath+"/audit", listing("audit", "Audit log", s.audit.ListAuditEntries))
	s.page(operatorPath+"/audit", listing("audit", "Audit log", s.audit.ListInstallationAuditEntries))
}

// auditLine is an audit entry formatted for display.
type auditLine struct {
	// Target is the name of the entry's target, and URL is its page. Either may be empty.
	Target, URL string
	Details     []string
}

// AuditLine formats an audit entry for display.
func (v *visit) AuditLine(entry *communityv1.AuditEntry) auditLine {
	details := entry.GetDetails()
	line := auditLine{Target: cmp.Or(entry.GetTargetName().GetValue(), details["name"], details["slug"], details["host"])}
	noun, _, _ := strings.Cut(entry.GetAction(), ".")
	switch {
	case entry.GetTargetUrl() != nil:
		line.URL = local(entry.GetTargetUrl().GetValue())
	case noun == "approval":
		line.Target = "a held write"
		line.URL = v.In("approvals", entry.GetTargetId())
	case line.Target == "" && slices.Contains([]string{"topic", "reply", "solution", "article", "group", "category"}, noun):
		line.Target = "(deleted)"
	}
	for _, name := range slices.Sorted(maps.Keys(details)) {
		if detail := v.auditDetail(entry, name, details[name]); detail != "" && details[name] != line.Target {
			line.Details = append(line.Details, detail)
		}
	}
	return line
}

func (v *visit) auditDetail(entry *communityv1.AuditEntry, name, value string) string {
	label := strings.ReplaceAll(strings.TrimSuffix(name, "_id"), "_", " ")
	switch named := entry.GetNames()[value]; {
	case name == "former_category":
		return "moved from " + v.CategoryName(value)
	case name == "category" && entry.GetAction() == eventtype.TopicUpdated:
		return "moved to " + v.CategoryName(value)
	case name == "locked" && value == "true":
		return "locked"
	case name == "locked":
		return "unlocked"
	case named != "" && named != entry.GetTargetName().GetValue():
		return label + ": " + named
	case uuid.Validate(value) == nil:
		return ""
	default:
		return label + ": " + cmp.Or(value, "none")
	}
}
