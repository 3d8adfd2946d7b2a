-- +goose Up
-- Its one row changes with anything that can change what is on the network, so search
-- can keep that list and still know at each request whether it holds. It is random, to outlast a restore.
CREATE TABLE network_version (version uuid NOT NULL);
INSERT INTO network_version VALUES (gen_random_uuid());

-- +goose StatementBegin
CREATE FUNCTION change_network_version() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    UPDATE network_version SET version = gen_random_uuid();
    RETURN NULL;
END $$;
-- +goose StatementEnd

-- They are deferred, so that the row is locked only while a transaction commits.
CREATE CONSTRAINT TRIGGER changes_network AFTER INSERT OR UPDATE OR DELETE ON communities
    DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION change_network_version();
CREATE CONSTRAINT TRIGGER changes_network AFTER INSERT OR DELETE ON categories
    DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION change_network_version();
CREATE CONSTRAINT TRIGGER changes_network AFTER INSERT OR DELETE ON category_groups
    DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION change_network_version();

CREATE VIEW network_communities AS SELECT * FROM communities WHERE visibility = 'public' AND network <> 'closed';

CREATE VIEW open_categories AS
SELECT * FROM categories WHERE NOT EXISTS (SELECT FROM category_groups WHERE category_groups.category_id = categories.id);
