package lint

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rdmacheck/harness/datconf"
	"rdmacheck/harness/report/plain"
)

// mending is the diagnosis of a line whose fields are wrong.
type mending struct {
	cause   string
	problem string
	offset  int    // where the trouble starts
	text    string // the corrected line, if any
	certain bool
}

// maxMendings bounds the repairs to one line: no more than it has fields.
const maxMendings = int(datconf.FieldCount)

// mendFields repairs one field after another until libdat2 would register the
// line. It describes the first repair, or else the first thing beyond repair.
func mendFields(line string, tokens []datconf.Token) mending {
	first := mendField(line, tokens)
	last := first
	for range maxMendings {
		if !last.certain || strings.Contains(last.text, "\n") {
			break
		}
		tokens = datconf.Tokenize(nil, last.text)
		if datconf.ReadLine(tokens).Fate == datconf.Registered && !paramsLackQuotes(tokens) {
			first.text = last.text
			return first
		}
		last = mendField(last.text, tokens)
	}
	if last.problem != first.problem {
		first.problem += "; also, " + last.problem
	}
	first.text = last.text
	first.certain = last.certain && !slices.ContainsFunc(strings.Split(last.text, "\n"), isUnregistered)
	return first
}

func isUnregistered(line string) bool {
	return datconf.ReadLine(datconf.Tokenize(nil, line)).Fate != datconf.Registered
}

func mendField(line string, tokens []datconf.Token) mending {
	reading := datconf.ReadLine(tokens)
	switch {
	case reading.Fate == datconf.Skipped:
		return explainSkipped(line, tokens, reading.Culprit)
	case !reading.WellFormed() && !resemblesEntry(tokens):
		return mending{cause: "stray-text", problem: "the line is neither an entry nor a comment", offset: tokens[0].Start}
	case reading.Fate == datconf.Registered || reading.Culprit >= datconf.FieldParams:
		return mendParams(line, tokens)
	case int(reading.Culprit) == len(tokens):
		return missingFields(line, tokens)
	default:
		return mendHead(line, tokens, reading.Culprit)
	}
}

func explainSkipped(line string, tokens []datconf.Token, culprit datconf.Field) mending {
	token := tokens[culprit]
	found := mending{offset: token.Start}
	switch culprit {
	case datconf.FieldAPI:
		found.cause, found.problem = "kernel-version", token.Value+" is a version of kernel DAT, which libdat2 does not serve"
		found.text = replaceToken(line, token, "u"+token.Value[1:])
	case datconf.FieldDefault:
		found.cause, found.problem = "nondefault", "nondefault switches the entry off; it does not just rank it lower"
		found.text = replaceToken(line, token, datconf.Default)
	default:
		found.cause = "long-name"
		found.problem = fmt.Sprintf("the name has %d bytes, and the limit is %d", len(token.Value), datconf.MaxNameLength)
	}
	return found
}

func missingFields(line string, tokens []datconf.Token) mending {
	return mending{
		cause:   "missing-field",
		problem: fmt.Sprintf("the entry ends after %d of its 8 fields, before %s", len(tokens), datconf.Field(len(tokens))),
		offset:  min(tokens[len(tokens)-1].End, len(line)),
	}
}

// paramsLackQuotes recognises `ib0 0` for `"ib0 0" ""`, which has eight fields by luck.
func paramsLackQuotes(tokens []datconf.Token) bool {
	params, platform := tokens[datconf.FieldParams], tokens[datconf.FieldPlatform]
	return !params.Quoted && !platform.Quoted && isNumber(strings.TrimRight(platform.Value, `"'`))
}

func isNumber(word string) bool {
	_, err := strconv.ParseUint(word, 10, 32)
	return err == nil
}

// mendParams mends a line whose first six fields are right.
func mendParams(line string, tokens []datconf.Token) mending {
	const count = int(datconf.FieldCount)
	tail := tokens[datconf.FieldParams:]
	switch {
	case len(tail) == 0:
		return missingFields(line, tokens)
	case len(tokens) == 2*count && datconf.ReadLine(tokens[count:]).WellFormed():
		return mending{
			cause:   "joined-entries",
			problem: "two entries share a line, as after appending to a file that lacks its last newline",
			offset:  tokens[count].Start,
			text:    line[:tokens[count-1].End] + "\n" + line[tokens[count].Start:],
			certain: true,
		}
	case len(tail) == 1 && isClosed(tail[0]):
		return mendOneQuotedField(line, tokens)
	case len(tail) > 2 && isClosed(tail[0]) && isClosed(tail[1]) && !isNumber(tail[1].Value):
		return mendExtraFields(line, tokens)
	default:
		return mendQuotes(line, tokens)
	}
}

func isClosed(token datconf.Token) bool {
	return token.Quoted && !token.Unclosed
}

func mendOneQuotedField(line string, tokens []datconf.Token) mending {
	found := missingFields(line, tokens)
	params := tokens[datconf.FieldParams]
	if strings.TrimSpace(params.Value) == "" {
		// The blank field may be either of the two.
		found.problem = "the entry has 7 of its 8 fields, and lacks ia_params"
		return found
	}
	found.text, found.certain = line[:params.End]+` ""`+line[params.End:], true
	return found
}

func mendExtraFields(line string, tokens []datconf.Token) mending {
	platform, extra := tokens[datconf.FieldPlatform], tokens[datconf.FieldCount:]
	last := extra[len(extra)-1]
	found := mending{
		cause:   "extra-field",
		problem: "the entry goes on after its 8 fields, with " + excerpt(line[extra[0].Start:last.End]),
		offset:  extra[0].Start,
		text:    line[:platform.End] + " # " + line[extra[0].Start:],
	}
	if strings.Trim(line[extra[0].Start:last.End], "\"\\;, \t") == "" {
		found.text, found.certain = line[:platform.End]+line[last.End:], true
	}
	return found
}

// mendQuotes rebuilds the last two fields from their words, if those are a
// device and a port.
func mendQuotes(line string, tokens []datconf.Token) mending {
	start := tokens[datconf.FieldParams].Start
	tail, comment := line[start:], ""
	if at := strings.IndexByte(tail, '#'); at >= 0 {
		at = len(strings.TrimRight(tail[:at], " \t"))
		tail, comment = tail[:at], tail[at:]
	}

	found := mending{cause: "unquoted-params", problem: "ia_params must be one field in double quotes", offset: start}
	if strings.Count(tail, `"`)%2 == 1 {
		found.cause, found.problem = "lost-quote", "a quote is missing from "+excerpt(tail)
	}
	words := strings.FieldsFunc(tail, func(r rune) bool { return strings.ContainsRune("\"' \t", r) })
	if len(words) == 2 && isNumber(words[1]) {
		found.text, found.certain = line[:start]+datconf.Quote(words[0]+" "+words[1])+` ""`+comment, true
	} else if len(words) > 0 {
		found.text = line[:start] + datconf.Quote(strings.Join(words, " ")) + ` ""` + comment
	}
	return found
}

func replaceToken(line string, token datconf.Token, text string) string {
	return line[:token.Start] + text + line[token.End:]
}

// excerpt keeps a message short, whatever the file holds.
func excerpt(text string) string {
	const limit = 60
	return plain.Shorten(text[:min(len(text), 8*limit)], limit)
}
