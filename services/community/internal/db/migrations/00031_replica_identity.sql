-- +goose Up

-- Under logical replication, the rows of a table that has no primary key cannot otherwise be changed.
ALTER TABLE outbox_stream REPLICA IDENTITY FULL;
ALTER TABLE network_version REPLICA IDENTITY FULL;
