package datconf

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
)

// Limits on a dat.conf. The longest one in use has some hundred lines.
const (
	MaxFileSize = 32 << 20
	MaxLines    = 1_000_000
)

// ReadFile reads a dat.conf, and refuses what cannot be one.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, fmt.Errorf("%s is a folder, not a dat.conf", path)
	}

	var content bytes.Buffer
	content.Grow(int(min(info.Size(), MaxFileSize)) + bytes.MinRead)
	if _, err := content.ReadFrom(io.LimitReader(file, MaxFileSize+1)); err != nil {
		return nil, err
	}
	if err := Validate(content.Bytes()); err != nil {
		return nil, fmt.Errorf("%s %w", path, err)
	}
	return content.Bytes(), nil
}

// Validate refuses content that is no text or is past the limits. The error
// reads on from the file's name.
func Validate(content []byte) error {
	switch {
	case len(content) > MaxFileSize:
		return fmt.Errorf("is too large for a dat.conf: the limit is %d MiB", MaxFileSize>>20)
	case bytes.HasPrefix(content, []byte("\xff\xfe")) || bytes.HasPrefix(content, []byte("\xfe\xff")):
		return errors.New("is UTF-16, which libdat2 cannot read; convert it with `iconv -f UTF-16 -t UTF-8`")
	case bytes.IndexByte(content, 0) >= 0:
		return errors.New("is a binary file, not a dat.conf: it has NUL bytes")
	case bytes.Count(content, []byte("\n"))+loneCarriageReturns(content) > MaxLines:
		return fmt.Errorf("is too large for a dat.conf: the limit is %d lines", MaxLines)
	default:
		return nil
	}
}

func loneCarriageReturns(content []byte) int {
	return bytes.Count(content, []byte("\r")) - bytes.Count(content, []byte("\r\n"))
}
