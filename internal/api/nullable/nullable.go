// Package nullable converts between the database's nulls and the API's.
package nullable

import (
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

// String is null in JSON if value is nil.
func String(value *string) *wrapperspb.StringValue {
	if value == nil {
		return nil
	}
	return wrapperspb.String(*value)
}

// Timestamp is null in JSON if value is nil.
func Timestamp(value *time.Time) *timestamppb.Timestamp {
	if value == nil {
		return nil
	}
	return timestamppb.New(*value)
}

// Time is null in the database if value is nil.
func Time(value *timestamppb.Timestamp) *time.Time {
	if value == nil {
		return nil
	}
	return new(value.AsTime())
}

// IfSet is nil if value is zero.
func IfSet[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// OrZero reverses IfSet.
func OrZero[T any](value *T) (zero T) {
	if value == nil {
		return zero
	}
	return *value
}
