-- +goose Up

-- A delivery is stored in the standard format, and converted when it is sent.
ALTER TABLE endpoints ADD format text NOT NULL DEFAULT 'standard' CHECK (format IN ('standard', 'slack'));
