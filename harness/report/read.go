package report

import (
	"bufio"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// FileName is the name of the report in a folder written by --out.
const FileName = "report.json"

// MaxBytes is the largest report.json that is read.
const MaxBytes = 2 << 30

// Locate returns the file that a path stands for: itself, or a folder's report.json.
func Locate(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return filepath.Join(path, FileName)
	}
	return path
}

// Read reads a report.json, or the one in a folder.
func Read(path string) (*Report, error) { return NewReader().Read(path) }

// Read reads a report.json, or the one in a folder. Keys that this release does
// not know are ignored, since later releases add to the format.
func (r *Reader) Read(path string) (*Report, error) {
	path = Locate(path)
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	if info, err := file.Stat(); err == nil && info.Size() > MaxBytes {
		return nil, fmt.Errorf("%s: larger than the limit of %d GiB", path, MaxBytes>>30)
	}
	loaded, err := r.Decode(file)
	if err == nil {
		return loaded, nil
	}
	offset, cause := explain(err)
	if _, err := file.Seek(0, io.SeekStart); offset < 0 || err != nil {
		return nil, fmt.Errorf("%s: %w", path, cause)
	}
	return nil, fmt.Errorf("%s:%d: %w", path, lineAt(asUTF8(file), offset), cause)
}

// Decode reads a report from a stream.
func (r *Reader) Decode(stream io.Reader) (*Report, error) {
	var loaded Report
	err := json.UnmarshalRead(asUTF8(io.LimitReader(stream, MaxBytes)), &loaded, r.options)
	switch {
	case loaded.Format > Format:
		return nil, fmt.Errorf("the report has format %d, and this rdmacheck reads format %d; use a newer rdmacheck", loaded.Format, Format)
	case err != nil:
		return nil, err
	case loaded.Format != Format:
		return nil, fmt.Errorf(`not a report of rdmacheck: it lacks "format": %d`, Format)
	case loaded.Results == nil:
		return nil, errors.New(`not a report of rdmacheck: it lacks "results"`)
	}
	return &loaded, nil
}

func asUTF8(stream io.Reader) io.Reader {
	return transform.NewReader(stream, unicode.BOMOverride(transform.Nop))
}

// explain puts a decoding error in a user's words, with its offset or -1.
func explain(err error) (offset int64, cause error) {
	if invalid, ok := errors.AsType[*invalidResult](err); ok {
		return invalid.offset, invalid
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return syntax.ByteOffset, errors.New("the file is empty or cut short")
		}
		return syntax.ByteOffset, fmt.Errorf("not valid JSON: %w", syntax.Err)
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		key := strings.TrimPrefix(string(semantic.JSONPointer), "/")
		if key == "" {
			key = "the file"
		}
		return semantic.ByteOffset, fmt.Errorf("%.80s must be %s", key, wanted(semantic.GoType))
	}
	return -1, err
}

func wanted(target reflect.Type) string {
	if target == nil {
		return "something else"
	}
	switch target.Kind() {
	case reflect.String:
		return "text"
	case reflect.Bool:
		return "true or false"
	case reflect.Int:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list"
	default:
		if target.PkgPath() == "time" {
			return "a time such as 2026-01-31T12:00:00Z"
		}
		return "an object"
	}
}

func lineAt(stream io.Reader, offset int64) int {
	line := 1
	before := bufio.NewReader(io.LimitReader(stream, offset))
	for {
		if _, err := before.ReadSlice('\n'); err == nil {
			line++
		} else if !errors.Is(err, bufio.ErrBufferFull) {
			return line
		}
	}
}
