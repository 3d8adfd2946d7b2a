-- +goose Up

ALTER TABLE users ADD handle text COLLATE "C" UNIQUE;

-- free_handle makes a handle from a name, since an address is private. One that is taken gets a number.
-- +goose StatementBegin
CREATE FUNCTION free_handle(name text) RETURNS text LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    unaccented text := regexp_replace(normalize(name, NFKD), '[\u0300-\u036f]', '', 'g');
    base text := trim(BOTH '-' FROM left(regexp_replace(lower(unaccented COLLATE "C"), '[^a-z0-9]+', '-', 'g'), 30));
    candidate text;
    choices integer := 100;
BEGIN
    base := coalesce(nullif(base, ''), 'member');
    candidate := base;
    WHILE EXISTS (SELECT FROM users WHERE handle = candidate) LOOP
        candidate := base || '-' || 2 + floor(random() * choices)::integer;
        choices := least(choices * 10, 10000000);
    END LOOP;
    RETURN candidate;
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
DO $$
DECLARE
    person record;
BEGIN
    FOR person IN SELECT id, name FROM actors WHERE kind = 'person' ORDER BY id LOOP
        UPDATE users SET handle = free_handle(person.name) WHERE id = person.id;
    END LOOP;
END $$;
-- +goose StatementEnd

ALTER TABLE users ALTER handle SET NOT NULL;

-- +goose StatementBegin
CREATE FUNCTION give_handle() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(hashtextextended('handles', 0)); -- Two people of one name may sign up at once.
    NEW.handle := free_handle((SELECT name FROM actors WHERE id = NEW.id));
    RETURN NEW;
END $$;
-- +goose StatementEnd

CREATE TRIGGER gives_handle BEFORE INSERT ON users FOR EACH ROW WHEN (NEW.handle IS NULL) EXECUTE FUNCTION give_handle();
