package mcpbridge_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// shapeOf lists a result's leaves, each with the JSON types that it has there.
func shapeOf(value any, path string, shape map[string][]string) {
	kind := "null"
	switch value := value.(type) {
	case object:
		for name, member := range value {
			shapeOf(member, strings.TrimPrefix(path+"."+name, "."), shape)
		}
		return
	case []any:
		for _, item := range value {
			shapeOf(item, path+"[]", shape)
		}
		if len(value) > 0 {
			return
		}
		kind = "empty"
	case string:
		kind = "string"
	case float64:
		kind = "number"
	case bool:
		kind = "boolean"
	}
	shape[path] = slices.Compact(slices.Sorted(slices.Values(append(shape[path], kind))))
}

// fields reads "name:type" pairs, in which the type is string unless it is given.
func fields(prefix, pairs string) (listed []string) {
	for pair := range strings.FieldsSeq(pairs) {
		if !strings.Contains(pair, ":") {
			pair += ":string"
		}
		listed = append(listed, prefix+pair)
	}
	return listed
}

func TestResultsKeepTheirShapes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.community.ReplyTo(w.reply, w.agent, w.topic, "That worked.")
	w.community.Solve(w.reply)
	w.must(t, "rate_answer", encode(t, w.arguments("rate_answer", nil)))
	w.community.Article("Certificate rotation", "How do I rotate a certificate? Renew it first.")
	w.community.RestrictedCategory("staff", w.agent)
	w.community.AwaitIndex()

	const standing = " helpful_count:number outdated:boolean outdated_note:null confirmed_at:null"
	const hit = `source_type source_id topic_id:null|string title snippet url score:number tags:empty
		category:null|string author author_id author_kind is_solution:boolean created_at missing_terms:empty approved_by:null` + standing
	want := map[string][]string{
		"search_community": slices.Concat(fields("", "query mode total:number total_capped:boolean"), fields("results[].", hit)),
		"suggest_answer": slices.Concat(
			fields("", "confidence should_deflect:boolean mode"),
			fields("answers[].", hit+" is_solved:boolean content content_truncated:boolean")),
		"get_topic": slices.Concat(
			fields("", "solution_post_id next_cursor:null"),
			fields("topic.", `id slug title category author author_id url reply_count:number answer_count:number duplicate_of:null tags:empty
				is_solved:boolean locked:boolean created_at last_activity_at source:null version`),
			fields("posts[].", `id parent_post_id:null|string depth:number author author_id author_kind
				is_solution:boolean content created_at edited_at:null deleted:boolean
				approved_by:null approved_by_id:null edited_by_approver:boolean via_network:boolean version my_rating`+standing)),
		"list_categories": fields("categories[].", "id slug name description groups:empty groups[] version"),
		"get_user_context": slices.Concat(
			fields("", "role joined_at banned:boolean groups[].slug groups[].name"),
			fields("user.", "id name email:null avatarUrl:null kind"),
			fields("activity.", "topics_created:number replies_posted:number solutions_authored:number last_seen_at"),
			fields("recent_topics[].", "id title url createdAt")),
		"create_topic":  fields("", "topic_id slug url title replayed:boolean similar:empty"),
		"create_reply":  fields("", "post_id topic_id url replayed:boolean"),
		"mark_solution": fields("", "post_id marked:boolean"),
		"rate_answer":   fields("", "my_rating"+standing),
		"flag_content":  fields("", "flag_id status replayed:boolean"),
	}

	for tool := range want {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			shape := map[string][]string{}
			shapeOf(w.must(t, tool, encode(t, w.arguments(tool, nil))), "", shape)
			var got []string
			for path, kinds := range shape {
				got = append(got, path+":"+strings.Join(kinds, "|"))
			}
			assert.ElementsMatch(t, want[tool], got)
		})
	}
}
