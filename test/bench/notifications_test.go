package bench_test

import (
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/test/harness"
)

// notifications times posting to a category that many watch, and a page for someone with much unread.
func (r run) notifications() {
	c := r.main.newCommunity("watched")
	db, err := pgx.Connect(r.tb.Context(), c.DatabaseURL)
	require.NoError(r.tb, err)
	defer db.Close(r.tb.Context())
	count := func(sql string, args ...any) (count int) {
		require.NoError(r.tb, db.QueryRow(r.tb.Context(), sql, args...).Scan(&count))
		return count
	}
	category := c.Operator.OK("POST /communities/watched/categories", object{"slug": "popular"}).Get("id").Str
	count(`WITH people AS (
			INSERT INTO community.actors (id, kind, name) SELECT gen_random_uuid(), 'person', 'Watcher' FROM generate_series(1, $2) RETURNING id),
		accounts AS (INSERT INTO community.users (id, email, handle) SELECT id, id || '@example.com', id FROM people),
		watches AS (INSERT INTO community.category_watches (category_id, user_id) SELECT $1, id FROM people)
		SELECT count(*) FROM people`, category, *watchers)
	settle(r.tb, c.DatabaseURL)

	// Each post starts on an idle machine, so that the work for one side's post does not slow the other's.
	const rounds = 40
	posting := map[string][]time.Duration{}
	var telling []time.Duration
	for range rounds {
		for _, slug := range []string{"general", "popular"} {
			start := time.Now()
			topic := c.call("create_topic", object{"category": slug, "title": "About " + rand.Text(), "content": "Who hears?"})
			posting[slug] = append(posting[slug], time.Since(start))
			for slug == "popular" && count(`SELECT count(*) FROM community.notifications n JOIN community.notices x ON x.id = n.notice_id
				WHERE x.subject_id = $1`, topic.Get("topic_id").Str) < *watchers {
				require.Less(r.tb, time.Since(start), time.Minute, "some watchers are never told")
				time.Sleep(10 * time.Millisecond)
			}
			telling = append(telling, time.Since(start))
			time.Sleep(200 * time.Millisecond)
		}
	}

	_, upToDate := c.newMember("up-to-date")
	behindID, behind := c.newMember("behind")
	count(`WITH copies AS (
			INSERT INTO community.notices (id, community_id, event, subject_id, page_id, topic_id, created_at)
			SELECT gen_random_uuid(), community_id, event, gen_random_uuid(), page_id, topic_id, created_at
			FROM community.notices, generate_series(1, $2) RETURNING id),
		told AS (INSERT INTO community.notifications (user_id, id, notice_id, type) SELECT $1, id, id, 'topic' FROM copies)
		SELECT count(*) FROM copies`, behindID, 10_000/rounds)
	settle(r.tb, c.DatabaseURL)
	pages := timeInterleaved(r.tb, slices.Repeat([]string{"/c/watched"}, withWarmUp(3**queries)),
		r.viewing(behind, `class="bell"`), r.viewing(upToDate, `class="bell"`))

	r.section(fmt.Sprintf("Notifications, with %d watchers", *watchers), "With none",
		figure{
			name: "create_topic, p50", unit: "ms", atMost: 1.2,
			value: harness.Percentile(posting["popular"], 50), baseline: harness.Percentile(posting["general"], 50),
		},
		figure{name: "until all are told, at worst", unit: "ms", value: harness.Percentile(telling, 100), atMost: 10_000},
		figure{
			name: "a page, with 10,000 unread, p50", unit: "ms", atMost: 1.1,
			value: pages[0].percentile(50), baseline: pages[1].percentile(50),
		})
}
