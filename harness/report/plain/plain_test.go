package plain_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/report/plain"
)

func TestControlCharactersBecomeVisible(t *testing.T) {
	g := NewWithT(t)
	g.Expect(plain.Line("a\x1b[2J\r\n\u202e\u009b\xffé")).To(Equal(`a\x1b[2J\r\n\u202e\u009b\xffé`))
	g.Expect(plain.Block("a\n\tb\x00")).To(Equal("a\n\tb\\x00"))
}

func TestShortenCutsBetweenCharacters(t *testing.T) {
	g := NewWithT(t)
	g.Expect(plain.Shorten("éééééé", 6)).To(Equal("éééééé"))
	g.Expect(plain.Shorten("ééééééé", 6)).To(Equal("ééé..."))
}
