package lint_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// wrap breaks lines at spaces, as a mail client does.
func wrap(text string, width int) string {
	var wrapped []string
	for line := range strings.SplitSeq(text, "\n") {
		for len(line) > width {
			at := strings.LastIndexByte(line[:width+1], ' ')
			if at <= 0 {
				break
			}
			wrapped, line = append(wrapped, line[:at]), line[at+1:]
		}
		wrapped = append(wrapped, line)
	}
	return strings.Join(wrapped, "\n")
}

// fold breaks lines at a column, as a terminal does.
func fold(text string, width int) string {
	var folded []string
	for line := range strings.SplitSeq(text, "\n") {
		for ; len(line) > width; line = line[width:] {
			folded = append(folded, line[:width])
		}
		folded = append(folded, line)
	}
	return strings.Join(folded, "\n")
}

func curl(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, ` "`, " “"), `"`, "”")
}

func withCRLF(text string) string {
	return strings.ReplaceAll(text, "\n", "\r\n")
}

func quoteInMail(text string) string {
	return "> " + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n> ") + "\n"
}

// forger makes files that are sound, damaged as people damage them, or damaged at random.
type forger struct{ *rand.Rand }

func (f forger) pick(choices ...string) string {
	return choices[f.IntN(len(choices))]
}

// usually returns the first choice, and now and then another.
func (f forger) usually(choices ...string) string {
	if f.IntN(12) > 0 {
		return choices[0]
	}
	return f.pick(choices...)
}

func (f forger) entry() string {
	fields := []string{
		f.usually(fmt.Sprintf("ia%d", f.IntN(8)), `"two words"`, `""`, `a\"b`, "a#b", `"a\\b"`, strings.Repeat("n", 255), strings.Repeat("n", 256)),
		f.usually("u2.0", "u1.2", "u1.1", "k2.0", "U2.0", "u2", "u2.", "u.", "u02.00", "u4294967298.0", "u99999999999999999999.1", "2.0", "u2.0.1", `"u2.0"`),
		f.usually("nonthreadsafe", "threadsafe", "Threadsafe", "threadsafety", "non-threadsafe", "nonnonthreadsafe"),
		f.usually("default", "nondefault", "defaults", "DEFAULT", "defaul"),
		f.pick("librecorder-a.so", "librecorder-a.so", "librecorder-b.so", "librecorder-missing.so"),
		f.usually("dapl.2.0", "ri.1.1", "dapl", "dapl.2", "dapl.", ".2.0", "dapl.2.", "dapl..0", "dapl.2.0.1", "dapl.x.0"),
		f.usually(fmt.Sprintf(`"ib%d 0"`, f.IntN(4)), `"ib0"`, `""`, `" "`, "ib0", `"a\"b 1"`, `"ib0 0`, `"# 1"`, `"ib0 0\\"`),
		f.usually(`""`, `" "`, `"`, "", "x", `"a\"`, `"\`, `"" extra`, `""# comment`, `"" # it's "odd`, `"" "" "open`),
	}
	return f.usually("", " ", "\t") + strings.Join(fields, f.usually(" ", "\t", "  ")) + f.usually("", " ")
}

func (f forger) file() string {
	lines := make([]string, 1+f.IntN(8))
	for i := range lines {
		lines[i] = f.usually(f.entry(), "", "# a comment that is long enough for a mail client to wrap it, with a \" in it", " ", "stray words")
	}
	text := strings.Join(lines, "\n") + f.usually("\n", "")
	for range f.IntN(3) {
		text = f.damage(text)
	}
	return text
}

func (f forger) damage(text string) string {
	at := f.IntN(len(text) + 1)
	switch f.IntN(14) {
	case 0:
		return withCRLF(text)
	case 1:
		return "\ufeff" + text
	case 2:
		return wrap(text, 30+f.IntN(50))
	case 3:
		return fold(text, 30+f.IntN(50))
	case 4:
		return text[:at] + curl(text[at:])
	case 5:
		return quoteInMail(text)
	case 6:
		return text[:at]
	case 7, 8:
		return text[:at] + strings.Replace(text[at:], f.pick(`"`, `"`, " ", "\n", "."), "", 1)
	case 9:
		return text[:at] + strings.Replace(text[at:], " ", "\u00a0", 1)
	case 10:
		words := strings.Split(text, " ")
		at = f.IntN(len(words))
		return strings.Join(slices.Delete(words, at, at+1), " ")
	default:
		return text[:at] + f.pick(`"`, `"`, `\`, "#", " ", "\t", "\n", "\r", "\xff", ".", "0", "\x00") + text[at:]
	}
}
