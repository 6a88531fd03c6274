package report

import (
	"encoding/json"
	"fmt"
	"strings"
)

// ValueText writes an observed value as people read it: text as it is, and
// anything else as JSON. A value has the same text after a trip through report.json.
func ValueText(value any) string {
	if text, isText := value.(string); isText {
		return text
	}
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return fmt.Sprint(value)
	}
	return strings.TrimSuffix(encoded.String(), "\n")
}
