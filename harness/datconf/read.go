package datconf

import (
	"bytes"
	"errors"
	"fmt"

	"rdmacheck/harness/input"
)

// Limits on a dat.conf. dapl's own has 80 lines and 6 KiB.
const (
	MaxFileSize = 64 << 20
	MaxLines    = 1_000_000
)

// ReadFile reads a dat.conf, and refuses what cannot be one.
func ReadFile(path string) ([]byte, error) {
	content, err := input.ReadFile(path, MaxFileSize)
	if err != nil {
		return nil, err
	}
	if err := Validate(content); err != nil {
		return nil, fmt.Errorf("%s %w", path, err)
	}
	return content, nil
}

// Validate refuses content that is no text or has too many lines. The error
// reads on from the file's name.
func Validate(content []byte) error {
	switch {
	case bytes.HasPrefix(content, []byte("\xff\xfe")) || bytes.HasPrefix(content, []byte("\xfe\xff")):
		return errors.New("is UTF-16, which libdat2 cannot read; convert it with `iconv -f UTF-16 -t UTF-8`")
	case bytes.IndexByte(content, 0) >= 0:
		return errors.New("is a binary file, not a dat.conf: it has NUL bytes")
	case max(bytes.Count(content, []byte("\n")), bytes.Count(content, []byte("\r"))) > MaxLines:
		return fmt.Errorf("is longer than the limit of %d lines", MaxLines)
	default:
		return nil
	}
}
