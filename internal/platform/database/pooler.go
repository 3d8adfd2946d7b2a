package database

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

var errSharedSession = errors.New("the pooler must run in session mode, since Hamlet keeps settings and locks in its sessions")

// sessionPID asks for the pid of the server's process, since a pooler makes up the one in the handshake.
func sessionPID(ctx context.Context, conn *pgx.Conn) (pid int32, err error) {
	if err := conn.QueryRow(ctx, "SELECT pg_backend_pid()", pgx.QueryExecModeExec).Scan(&pid); err != nil {
		return 0, fmt.Errorf("identify a connection: %w", err)
	}
	return pid, nil
}

// checkPooler fails if a connection's session changes between queries, or is lent to another connection.
func checkPooler(ctx context.Context, pool *pgxpool.Pool) error {
	return pool.AcquireFunc(ctx, func(pooled *pgxpool.Conn) error {
		conn := pooled.Conn()
		own, err := sessionPID(ctx, conn)
		if isDirect := uint32(own) == conn.PgConn().PID(); err != nil || isDirect {
			return err
		}
		other, err := pgx.ConnectConfig(ctx, conn.Config())
		if err != nil {
			return err
		}
		defer other.Close(ctx)
		for _, next := range []*pgx.Conn{other, conn, conn} {
			pid, err := sessionPID(ctx, next)
			if err != nil {
				return err
			}
			if (pid == own) != (next == conn) {
				return errSharedSession
			}
		}
		return nil
	})
}
