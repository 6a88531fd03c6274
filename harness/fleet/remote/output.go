package remote

import (
	"bufio"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
)

// maxLineBytes holds a frame, and any banner that a person would write.
const maxLineBytes = 1 << 20

// nodeEvents are what the lines of a node's output can mean.
type nodeEvents struct {
	ship  func(processor string) error
	data  func([]byte) error
	noise func(line string)
}

// readOutput follows a node's standard output to its end.
func readOutput(output io.Reader, on nodeEvents) error {
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, maxLineBytes)
	for lines.Scan() {
		if err := on.dispatch(lines.Text()); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("the node printed a line of more than %d bytes", maxLineBytes)
	}
	return lines.Err()
}

func (on nodeEvents) dispatch(line string) error {
	if processor, marked := strings.CutPrefix(line, shipMark); marked {
		return on.ship(processor)
	}
	encoded, marked := strings.CutPrefix(line, dataMark)
	if !marked {
		on.noise(line)
		return nil
	}
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return fmt.Errorf("the node's output was cut short or mixed with another program's: %w", err)
	}
	return on.data(data)
}

// lastWords keeps the end of what ssh, srun and the node's shell printed.
type lastWords struct {
	mu   sync.Mutex
	text []byte
}

const (
	lastWordsBytes = 1024
	lastWordsLines = 3
)

func (w *lastWords) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.text = append(w.text, data...)
	w.text = w.text[max(0, len(w.text)-lastWordsBytes):]
	return len(data), nil
}

func (w *lastWords) String() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	var lines []string
	for line := range strings.Lines(string(w.text)) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines[max(0, len(lines)-lastWordsLines):], " / ")
}
