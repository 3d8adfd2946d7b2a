package engine

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/hamlet/hamlet/services/search/internal/rank"
)

// A probe asks the GIN index for at most so many documents.
type probe struct {
	tsquery string
	most    int
}

// Postgres runs the probes in order, and stops at the last LIMIT. OFFSET 0 keeps the
// filter from the planner, which would otherwise walk the community's rows by their key.
const candidatesSQL = `
SELECT d.* FROM unnest(%[1]s::text[], %[2]s::integer[]) AS probe (query, most), LATERAL (
    SELECT index_id, id, thread_id, %[5]s, title_length, body_length, frequencies
    FROM (SELECT * FROM %[6]s WHERE lexemes @@ probe.query::tsquery OFFSET 0) AS matching
    WHERE %[3]s
    LIMIT probe.most
) AS d
LIMIT %[4]s`

// ranking says how to score candidates.
type ranking struct {
	rank.Scorer
	// boosted is the SQL condition under which a document earns [rank.Boost].
	boosted string
}

type hit struct {
	id, thread uuid.UUID
	indexID    int32
	score      float64
}

// hits holds each scored document once, whichever probes found it.
type hits map[uuid.UUID]hit

// ranked breaks ties by id, so that pages neither overlap nor leave gaps.
func (h hits) ranked() []hit {
	return slices.SortedFunc(maps.Values(h), func(x, y hit) int {
		if order := cmp.Compare(y.score, x.score); order != 0 {
			return order
		}
		return bytes.Compare(x.id[:], y.id[:])
	})
}

// gather scores rows as they arrive, and keeps nothing else of them.
func (e *Engine) gather(ctx context.Context, found hits, by ranking, where filter, probes []probe, most int) error {
	tsqueries, limits := make([]string, len(probes)), make([]int, len(probes))
	for i, p := range probes {
		tsqueries[i], limits[i] = p.tsquery, p.most
	}
	where.args = slices.Clone(where.args)
	sql := fmt.Sprintf(candidatesSQL,
		where.bind(tsqueries), where.bind(limits), strings.Join(where.conditions, " AND "), where.bind(most), by.boosted, where.table)
	rows, err := e.pool.Query(ctx, sql, where.args...)
	if err != nil {
		return err
	}
	var (
		id, thread pgtype.UUID
		indexID    int32
		boosted    bool
		vector     rank.Vector
	)
	columns := []any{&indexID, &id, &thread, &boosted, &vector.TitleLength, &vector.BodyLength, (*pgtype.DriverBytes)(&vector.Frequencies)}
	_, err = pgx.ForEachRow(rows, columns, func() error {
		if _, seen := found[id.Bytes]; !seen {
			score := by.Score(vector)
			if boosted {
				score *= rank.Boost
			}
			found[id.Bytes] = hit{id: id.Bytes, thread: thread.Bytes, indexID: indexID, score: score}
		}
		return nil
	})
	return err
}

// quoted needs no escapes, since no term has a quote or a backslash.
func quoted(lexeme string) string { return "'" + lexeme + "'" }

func allOf(tsqueries ...string) string { return "(" + strings.Join(tsqueries, " & ") + ")" }

func anyOf(tsqueries ...string) string { return "(" + strings.Join(tsqueries, " | ") + ")" }
