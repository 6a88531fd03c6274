package report

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"

	"rdmacheck/harness/requirement"
	"rdmacheck/harness/verdict"
)

const (
	// chunkResults is how many results are gathered at a time, so that a large
	// report is copied once rather than whenever a slice outgrows itself.
	chunkResults = 4096
	// maxShared bounds each table of shared values. A full one starts again.
	maxShared = 1 << 14
)

// Reader reads reports as streams. The nodes of a fleet mostly say the same, so
// its results share equal texts and observations, which must not be modified.
// A Reader serves one goroutine.
type Reader struct {
	options  json.Options
	texts    map[string]string
	observed map[string]verdict.Observed
	chunk    []verdict.Result
}

// NewReader returns a Reader for any number of reports.
func NewReader() *Reader {
	r := &Reader{texts: map[string]string{}, observed: map[string]verdict.Observed{}}
	r.options = json.WithUnmarshalers(json.JoinUnmarshalers(
		json.UnmarshalFromFunc(r.decodeResults),
		json.UnmarshalFromFunc(r.decodeObserved),
	))
	return r
}

func (r *Reader) decodeResults(decoder *jsontext.Decoder, results *[]verdict.Result) error {
	if decoder.PeekKind() != '[' {
		return errors.ErrUnsupported // The library then says what is wrong.
	}
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	var full [][]verdict.Result
	r.chunk = r.chunk[:0]
	for decoder.PeekKind() != ']' {
		if len(r.chunk) == chunkResults {
			full, r.chunk = append(full, r.chunk), make([]verdict.Result, 0, chunkResults)
		}
		r.chunk = append(r.chunk, verdict.Result{})
		if err := r.decodeResult(decoder, &r.chunk[len(r.chunk)-1]); err != nil {
			return err
		}
	}
	if *results = slices.Concat(append(full, r.chunk)...); *results == nil {
		*results = []verdict.Result{}
	}
	_, err := decoder.ReadToken()
	return err
}

func (r *Reader) decodeResult(decoder *jsontext.Decoder, result *verdict.Result) error {
	if err := json.UnmarshalDecode(decoder, result); err != nil {
		return err
	}
	if fault := faultIn(result); fault != "" {
		return &invalidResult{offset: decoder.InputOffset(), fault: fault}
	}
	// The library shares short texts by itself, as far as its small cache goes.
	result.Message, result.Remedy = r.share(result.Message), r.share(result.Remedy)
	return nil
}

func (r *Reader) share(text string) string {
	if shared, known := r.texts[text]; known {
		return shared
	}
	if len(r.texts) == maxShared {
		clear(r.texts)
	}
	r.texts[text] = text
	return text
}

func (r *Reader) decodeObserved(decoder *jsontext.Decoder, observed *verdict.Observed) error {
	if decoder.PeekKind() != '{' {
		return errors.ErrUnsupported
	}
	raw, err := decoder.ReadValue()
	if err != nil {
		return err
	}
	if *observed = r.observed[string(raw)]; *observed != nil {
		return nil
	}
	if len(r.observed) == maxShared {
		clear(r.observed)
	}
	if err := json.Unmarshal(raw, observed); err != nil {
		return &invalidResult{offset: decoder.InputOffset(), fault: "has an observed number that is out of range"}
	}
	r.observed[string(raw)] = *observed
	return nil
}

// faultIn refuses a result that could be taken for a harmless one.
func faultIn(result *verdict.Result) string {
	switch {
	case result.Requirement == "":
		return `lacks "requirement"`
	case !slices.Contains(verdict.Statuses, result.Status):
		return fmt.Sprintf(`has "status" %.40q, which is none of %v`, result.Status, verdict.Statuses)
	case result.Level != requirement.Must && result.Level != requirement.Should:
		return fmt.Sprintf(`has "level" %.40q, which is neither MUST nor SHOULD`, result.Level)
	}
	return ""
}

type invalidResult struct {
	offset int64
	fault  string
}

func (e *invalidResult) Error() string { return "the result that ends here " + e.fault }
