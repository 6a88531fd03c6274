package remote

import (
	"bytes"
	"io"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestBootstrapSurvivesAnyLoginShell(t *testing.T) {
	NewWithT(t).Expect(strings.ContainsAny(bootstrap(), "'\\!\n")).To(BeFalse(), bootstrap())
}

func TestAnotherProcessorIsRefused(t *testing.T) {
	NewWithT(t).Expect((&Binary{}).ship(io.Discard, "ppc64le")).To(MatchError(ContainSubstring(`the node is "ppc64le"`)))
}

func FuzzFramesAmongNoise(f *testing.F) {
	f.Add("Welcome\r\nno newline", []byte("\x00\n\xff"))
	f.Add(dataMark+"?", bytes.Repeat([]byte("long"), maxFrameBytes))
	f.Fuzz(func(t *testing.T, noise string, sent []byte) {
		output := bytes.NewBufferString(noise + "\n")
		_, _ = (&frameWriter{lines: output}).Write(sent)
		var received []byte
		err := readOutput(output, nodeEvents{
			ship:  func(string) error { return nil },
			noise: func(string) {},
			data: func(data []byte) error {
				received = append(received, data...)
				return nil
			},
		})
		if !strings.Contains(noise, dataMark) && len(noise) < maxLineBytes {
			NewWithT(t).Expect(string(received), err).To(Equal(string(sent)))
		}
	})
}
