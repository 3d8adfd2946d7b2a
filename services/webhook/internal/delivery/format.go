package delivery

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// Format converts a stored body to an endpoint's format, without the escapes for HTML that make each <, > and & six bytes.
// Stored bodies keep those, so that [Dispatcher.Redact] finds a text in one spelling, whichever release stored it.
func Format(format string, stored []byte) ([]byte, error) {
	b := &body{}
	if err := json.Unmarshal(stored, b); err != nil {
		return nil, fmt.Errorf("decode the delivery's body: %w", err)
	}
	var message any = b
	if format == "slack" {
		message = slackMessageOf(b)
	}
	var sent bytes.Buffer
	encoder := json.NewEncoder(&sent)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(message); err != nil {
		return nil, fmt.Errorf("encode the delivery's body: %w", err)
	}
	return bytes.TrimSuffix(sent.Bytes(), []byte("\n")), nil
}
