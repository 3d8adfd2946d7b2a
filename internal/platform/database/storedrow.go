package database

import (
	"bytes"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

// storedRow is a query's first row, which can be scanned after its connection has moved on.
type storedRow struct {
	sql       string
	arguments []any

	types  *pgtype.Map
	fields []pgconn.FieldDescription
	values [][]byte
	err    error
}

func (r *storedRow) store(rows pgx.Rows) error {
	if rows.Next() {
		r.fields, r.err = slices.Clone(rows.FieldDescriptions()), nil
		for _, value := range rows.RawValues() {
			r.values = append(r.values, bytes.Clone(value))
		}
	}
	rows.Close()
	return rows.Err()
}

func (r *storedRow) Scan(into ...any) error {
	if r.err != nil {
		return r.err
	}
	return pgx.ScanRow(r.types, r.fields, r.values, into...)
}
