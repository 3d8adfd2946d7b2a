package database

import (
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

// registerUUIDs encodes string ids as binary UUIDs, which COPY and arrays need.
// pgx can do that by itself, but only after building an error for each value.
func registerUUIDs(conn *pgx.Conn) {
	id := &pgtype.Type{Name: "uuid", OID: pgtype.UUIDOID, Codec: uuidCodec{}}
	conn.TypeMap().RegisterType(id)
	conn.TypeMap().RegisterType(&pgtype.Type{Name: "_uuid", OID: pgtype.UUIDArrayOID, Codec: &pgtype.ArrayCodec{ElementType: id}})
}

type uuidCodec struct{ pgtype.UUIDCodec }

func (c uuidCodec) PlanEncode(types *pgtype.Map, oid uint32, format int16, value any) pgtype.EncodePlan {
	if _, isString := value.(string); isString && format == pgtype.BinaryFormatCode {
		return stringAsUUID{}
	}
	return c.UUIDCodec.PlanEncode(types, oid, format, value)
}

type stringAsUUID struct{}

func (stringAsUUID) Encode(value any, buf []byte) ([]byte, error) {
	text, _ := value.(string)
	id, err := uuid.Parse(text)
	return append(buf, id[:]...), err
}
