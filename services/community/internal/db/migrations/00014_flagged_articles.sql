-- +goose Up

ALTER TABLE flags
    DROP CONSTRAINT flags_target_type_check,
    ADD CHECK (target_type IN ('post', 'topic', 'article', 'message', 'user'));
