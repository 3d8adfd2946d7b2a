-- +goose Up

-- What a provider has said of an account over SCIM. Its address and whether it is active are on the account itself.
CREATE TABLE provisioned_users (
    user_id        uuid PRIMARY KEY REFERENCES users ON DELETE CASCADE,
    -- The id that the provider knows. It is the account's own, unless this row has moved to an earlier account of the same person.
    scim_id        uuid NOT NULL UNIQUE,
    user_name      text NOT NULL,
    external_id    text NOT NULL,
    display_name   text NOT NULL,
    given_name     text NOT NULL,
    family_name    text NOT NULL,
    -- It equals the account's deactivated_at if the provider deactivated it. Only then may the provider restore it.
    deactivated_at timestamptz,
    -- A deleted user is hidden from the provider. The account stays deactivated, and keeps its posts.
    deleted        boolean NOT NULL,
    updated_at     timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX provisioned_users_user_name_key ON provisioned_users (lower(user_name)) WHERE NOT deleted;
CREATE INDEX ON provisioned_users (external_id);
