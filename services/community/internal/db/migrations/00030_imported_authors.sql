-- +goose Up

-- The licence under which an imported reply was first published.
ALTER TABLE posts ADD license text NOT NULL DEFAULT '';

-- An imported author's posts go to the member who proves that they have this address.
CREATE TABLE author_addresses (
    author_id    uuid PRIMARY KEY REFERENCES actors ON DELETE CASCADE DEFERRABLE,
    community_id uuid NOT NULL REFERENCES communities ON DELETE CASCADE,
    email_hash   text NOT NULL,
    user_id      uuid REFERENCES users, -- Whoever has proved it.
    handed_over  boolean NOT NULL DEFAULT false
);
CREATE INDEX ON author_addresses (email_hash) WHERE user_id IS NULL;
CREATE INDEX ON author_addresses (user_id);
CREATE INDEX ON author_addresses (community_id);
CREATE INDEX ON author_addresses (community_id) WHERE user_id IS NOT NULL AND NOT handed_over;

-- Only a member can claim, or an admin could learn who has any address, and put words in a stranger's mouth.
CREATE FUNCTION claim_authors(people uuid[]) RETURNS void LANGUAGE sql SET search_path FROM CURRENT AS $$
    UPDATE author_addresses x SET user_id = u.id FROM users u JOIN members m ON m.user_id = u.id
    WHERE u.id = ANY(people) AND u.email_verified
      AND x.user_id IS NULL AND x.community_id = m.community_id AND x.email_hash = email_hash(u.email)
$$;

-- +goose StatementBegin
CREATE FUNCTION claim_authors_of_row() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    PERFORM claim_authors(ARRAY[(to_jsonb(NEW) ->> TG_ARGV[0])::uuid]);
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER claims AFTER INSERT ON members FOR EACH ROW EXECUTE FUNCTION claim_authors_of_row('user_id');
CREATE TRIGGER claims AFTER UPDATE OF email, email_verified ON users FOR EACH ROW EXECUTE FUNCTION claim_authors_of_row('id');
