-- +goose Up

-- What readers have said of a reply or an article. One that nobody has rated or confirmed has no row.
CREATE TABLE standings (
    answer_id      uuid PRIMARY KEY,
    community_id   uuid NOT NULL REFERENCES communities ON DELETE CASCADE,
    confirmed_at   timestamptz,
    imported_count integer NOT NULL DEFAULT 0, -- How many found it helpful where it was imported from.
    -- A trigger keeps these as a summary of its ratings.
    rated_count    integer NOT NULL DEFAULT 0,
    outdated       boolean NOT NULL DEFAULT false,
    latest_note    text,
    public_note    text,
    helpful_count  integer NOT NULL GENERATED ALWAYS AS (imported_count + rated_count) STORED
);
CREATE INDEX ON standings (community_id, outdated, helpful_count, answer_id);

CREATE TABLE ratings (
    answer_id      uuid NOT NULL REFERENCES standings ON DELETE CASCADE,
    rater_id       uuid NOT NULL, -- A person, also for their agents, or else a community's agent or an imported author.
    rating         text NOT NULL CHECK (rating IN ('helpful', 'outdated')),
    note           text NOT NULL,
    note_is_public boolean NOT NULL,
    rated_at       timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (answer_id, rater_id)
);

-- +goose StatementBegin
CREATE FUNCTION summarise_ratings() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    answer uuid := coalesce(NEW.answer_id, OLD.answer_id);
BEGIN
    UPDATE standings SET (rated_count, outdated, latest_note, public_note) = (
        SELECT count(*) FILTER (WHERE rating = 'helpful'), count(*) FILTER (WHERE rating = 'outdated') > 0,
               (array_agg(note ORDER BY rated_at DESC) FILTER (WHERE rating = 'outdated' AND note <> ''))[1],
               (array_agg(note ORDER BY rated_at DESC) FILTER (WHERE rating = 'outdated' AND note <> '' AND note_is_public))[1]
        FROM ratings WHERE answer_id = answer)
    WHERE answer_id = answer;
    -- Its author has nothing more to do, and must be told anew if it goes out of date again.
    DELETE FROM notices WHERE subject_id = answer AND event = 'answer.outdated'
        AND NOT EXISTS (SELECT FROM standings WHERE answer_id = answer AND outdated);
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER summarises AFTER INSERT OR UPDATE OR DELETE ON ratings FOR EACH ROW EXECUTE FUNCTION summarise_ratings();

-- Editing an outdated answer confirms it, and deleting one deletes its ratings.
-- +goose StatementBegin
CREATE FUNCTION settle_ratings() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    edited timestamptz; -- An imported edit may be older than a rating.
BEGIN
    IF NEW.deleted_at IS NOT NULL THEN
        DELETE FROM standings WHERE answer_id = NEW.id;
        RETURN NULL;
    ELSIF TG_TABLE_NAME = 'posts' THEN
        edited := NEW.edited_at;
    ELSE
        edited := NEW.updated_at;
    END IF;
    DELETE FROM ratings WHERE answer_id = NEW.id AND rating = 'outdated' AND rated_at <= edited;
    IF FOUND THEN
        UPDATE standings SET confirmed_at = greatest(confirmed_at, edited) WHERE answer_id = NEW.id;
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER settles_ratings AFTER UPDATE OF content ON posts FOR EACH ROW
    WHEN (OLD.content <> NEW.content) EXECUTE FUNCTION settle_ratings();
CREATE TRIGGER settles_ratings AFTER UPDATE OF content ON articles FOR EACH ROW
    WHEN (OLD.content <> NEW.content) EXECUTE FUNCTION settle_ratings();
