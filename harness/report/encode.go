package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
)

// indentedResults is the most results that are spread over several lines each.
// A larger report has one result a line, which takes a third less room.
const indentedResults = 20_000

// WriteJSON writes report.json, one result at a time.
func (r *Report) WriteJSON(w io.Writer) error {
	head := *r
	head.Results = nil
	if head.Machines == nil {
		head.Machines = []Machine{}
	}
	var scratch bytes.Buffer
	encoder := json.NewEncoder(&scratch)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(&head); err != nil {
		return err
	}

	// A bufio.Writer keeps its first error for Flush.
	out := bufio.NewWriter(w)
	_, _ = out.Write(bytes.TrimSuffix(scratch.Bytes(), []byte("\n}\n")))
	_, _ = out.WriteString(",\n  \"results\": [")
	encoder.SetIndent("    ", "  ")
	if len(r.Results) > indentedResults {
		encoder.SetIndent("", "")
	}
	separator := "\n    "
	for i := range r.Results {
		scratch.Reset()
		if err := encoder.Encode(&r.Results[i]); err != nil {
			return err
		}
		_, _ = out.WriteString(separator)
		_, _ = out.Write(bytes.TrimSuffix(scratch.Bytes(), []byte("\n")))
		separator = ",\n    "
	}
	_, _ = out.WriteString("\n  ]\n}\n")
	return out.Flush()
}
