-- +goose Up

-- It raises an error rather than return false, so that it can be sent together with the COMMIT that it must prevent.
-- +goose StatementBegin
CREATE FUNCTION lock_live_key(id uuid) RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    PERFORM FROM keys k
    WHERE k.id = lock_live_key.id AND (k.expires_at IS NULL OR k.expires_at > clock_timestamp()) FOR KEY SHARE SKIP LOCKED;
    IF NOT FOUND THEN
        RAISE check_violation USING CONSTRAINT = 'live_key', MESSAGE = 'the key has expired or been revoked';
    END IF;
END $$;
-- +goose StatementEnd
