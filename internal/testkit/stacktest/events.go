package stacktest

import (
	"bytes"
	"encoding/hex"
	"errors"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// RecordEvents copies each event from now on to the table `recorded_events`, since an outbox forgets what has been handled.
func RecordEvents(tb testing.TB, db *pgxpool.Pool) {
	tb.Helper()
	_, err := db.Exec(tb.Context(), `
		CREATE TABLE public.recorded_events (id uuid PRIMARY KEY, community_id uuid, type text, payload bytea, service text);
		CREATE FUNCTION public.record_event() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			INSERT INTO public.recorded_events VALUES (NEW.id, NEW.community_id, NEW.type, NEW.payload, TG_TABLE_SCHEMA)
			ON CONFLICT DO NOTHING;
			RETURN NULL;
		END $$;
		CREATE TRIGGER record AFTER INSERT ON community.outbox FOR EACH ROW EXECUTE FUNCTION public.record_event();
		CREATE TRIGGER record AFTER INSERT ON approvals.outbox FOR EACH ROW EXECUTE FUNCTION public.record_event()`)
	require.NoError(tb, err)
}

// RepeatEvents sends a service's recorded events again, and returns once every consumer has handled them.
func RepeatEvents(tb testing.TB, db *pgxpool.Pool, service string) {
	tb.Helper()
	drained := func(c *assert.CollectT) {
		var waiting int
		const count = "SELECT count(*) FROM (TABLE community.outbox UNION ALL TABLE approvals.outbox) e"
		require.NoError(c, db.QueryRow(tb.Context(), count).Scan(&waiting))
		assert.Zero(c, waiting)
	}
	Eventually(tb, drained)
	repeated, err := db.Exec(tb.Context(), "INSERT INTO "+service+`.outbox (id, community_id, type, payload)
		SELECT id, community_id, type, payload FROM public.recorded_events WHERE service = $1`, service)
	require.NoError(tb, err)
	require.Positive(tb, repeated.RowsAffected())
	Eventually(tb, drained)
}

// TablesWith lists the tables, of any service, that have any of the texts in a row, binary columns included.
func TablesWith(tb testing.TB, db *pgxpool.Pool, texts ...string) (found []string) {
	tb.Helper()
	var patterns []string
	for _, text := range texts {
		patterns = append(patterns, "%"+text+"%", "%"+hex.EncodeToString([]byte(text))+"%")
	}
	rows, _ := db.Query(tb.Context(), `
		SELECT schemaname || '.' || tablename FROM pg_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema') ORDER BY 1`)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(tb, err)
	for _, table := range tables {
		var has bool
		query := "SELECT EXISTS (SELECT FROM " + table + " t WHERE t::text ILIKE ANY($1))"
		require.NoError(tb, db.QueryRow(tb.Context(), query, patterns).Scan(&has))
		if has {
			found = append(found, table)
		}
	}
	return found
}

// StreamHas reports whether any event in NATS has the text.
func (h *Hamlet) StreamHas(text string) bool {
	h.tb.Helper()
	conn, err := nats.Connect(h.NATS.URL)
	require.NoError(h.tb, err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	require.NoError(h.tb, err)
	stream, err := js.Stream(h.tb.Context(), "HAMLET")
	require.NoError(h.tb, err)
	state := stream.CachedInfo().State
	for sequence := max(1, state.FirstSeq); sequence <= state.LastSeq; sequence++ {
		message, err := stream.GetMsg(h.tb.Context(), sequence)
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			continue
		}
		require.NoError(h.tb, err)
		if bytes.Contains(message.Data, []byte(text)) {
			return true
		}
	}
	return false
}
