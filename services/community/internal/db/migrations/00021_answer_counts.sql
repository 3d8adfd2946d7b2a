-- +goose Up

-- Triggers keep it, so that imports and every other way of writing agree.
ALTER TABLE topics ADD answer_count integer NOT NULL DEFAULT 0;

-- An answer is the solution, or a reply to the topic itself by someone other than the asker. A person and their agents count as one.
-- +goose StatementBegin
CREATE FUNCTION is_answer(p posts, t topics) RETURNS boolean LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
BEGIN
    IF p.position = 0 OR p.deleted_at IS NOT NULL THEN
        RETURN false;
    ELSIF p.id = t.solution_post_id THEN
        RETURN true;
    ELSIF p.parent_post_id IS NOT NULL THEN
        RETURN false;
    END IF;
    RETURN (SELECT coalesce(owner_id, id) FROM actors WHERE id = p.author_id)
        <> (SELECT coalesce(owner_id, id) FROM actors WHERE id = t.author_id);
END $$;
-- +goose StatementEnd

UPDATE topics t SET answer_count = (SELECT count(*) FROM posts p WHERE p.topic_id = t.id AND is_answer(p, t)) WHERE reply_count > 0;

-- A table's statistics are stale during an import, so this forces lookups by key.
-- +goose StatementBegin
CREATE FUNCTION count_new_answers() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT
SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off AS $$
BEGIN
    UPDATE topics SET answer_count = answer_count + counted.answers
    FROM (SELECT p.topic_id, count(*) AS answers FROM added p JOIN topics t ON t.id = p.topic_id
          WHERE p.position > 0 AND is_answer(p, t) GROUP BY p.topic_id) AS counted
    WHERE topics.id = counted.topic_id;
    RETURN NULL;
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION uncount_answer() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    UPDATE topics t SET answer_count = answer_count - 1 WHERE t.id = OLD.topic_id AND t.deleted_at IS NULL AND is_answer(OLD, t);
    RETURN NULL;
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION count_solution() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    NEW.answer_count := NEW.answer_count + (
        SELECT coalesce(sum(is_answer(p, NEW)::integer - is_answer(p, OLD)::integer), 0)
        FROM posts p WHERE p.id = ANY(ARRAY[OLD.solution_post_id, NEW.solution_post_id]));
    RETURN NEW;
END $$;
-- +goose StatementEnd

CREATE TRIGGER counts_answers AFTER INSERT ON posts REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION count_new_answers();
CREATE TRIGGER uncounts_answer AFTER UPDATE OF deleted_at ON posts FOR EACH ROW
    WHEN (OLD.deleted_at IS NULL AND NEW.deleted_at IS NOT NULL) EXECUTE FUNCTION uncount_answer();
CREATE TRIGGER counts_solution BEFORE UPDATE OF solution_post_id ON topics FOR EACH ROW
    WHEN (OLD.solution_post_id IS DISTINCT FROM NEW.solution_post_id) EXECUTE FUNCTION count_solution();
