package lint

import (
	"fmt"
	"slices"
	"strings"

	"rdmacheck/harness/datconf"
	"rdmacheck/harness/suggest"
)

var expectations = map[datconf.Field]string{
	datconf.FieldAPI:             "u, a number, a dot and a number, as in u2.0",
	datconf.FieldThreadSafety:    "threadsafe or nonthreadsafe",
	datconf.FieldDefault:         "default",
	datconf.FieldProviderVersion: "a name and two numbers, with dots between them, as in dapl.2.0",
}

var keywords = map[datconf.Field][]string{
	datconf.FieldThreadSafety: {datconf.NonThreadSafe, datconf.ThreadSafe},
	datconf.FieldDefault:      {datconf.Default, datconf.NonDefault},
}

// mendHead mends the first of the six leading fields that libdat2 does not accept.
func mendHead(line string, tokens []datconf.Token, field datconf.Field) mending {
	token := tokens[field]
	if quote := strings.IndexByte(line[:token.End], '"'); quote >= 0 && strings.Count(line, `"`)%2 == 1 {
		if without := line[:quote] + line[quote+1:]; isWellFormed(without) {
			return mending{cause: "lost-quote", problem: "this quote has no partner", offset: quote, text: without, certain: true}
		}
	}
	if token.Unclosed {
		return mending{cause: "lost-quote", problem: "this quote is never closed", offset: token.Start}
	}
	if lower := strings.ToLower(token.Value); field.Accepts(lower) {
		return mending{
			cause:   "letter-case",
			problem: fmt.Sprintf("%s must be in lower case", excerpt(token.Value)),
			offset:  token.Start,
			text:    replaceToken(line, token, lower),
			certain: true,
		}
	}
	if found, misplaced := mendPosition(line, tokens, field); misplaced {
		return found
	}

	found := mending{
		cause:   "bad-field",
		problem: fmt.Sprintf("%s is %s, and must be %s", field, datconf.Quote(excerpt(token.Value)), expectations[field]),
		offset:  token.Start,
	}
	if meant := respell(field, token.Value, providerAmong(tokens)); meant != "" {
		found.text, found.certain = replaceToken(line, token, meant), true
	}
	return found
}

// mendPosition recognises a field that is missing, surplus or out of order.
func mendPosition(line string, tokens []datconf.Token, field datconf.Field) (mending, bool) {
	token := tokens[field]
	found := mending{cause: "missing-field", offset: token.Start}
	nextFits := int(field)+1 < len(tokens) && field.Accepts(tokens[field+1].Value) && !tokens[field+1].Quoted

	switch {
	case field == datconf.FieldAPI && resemblesAPI(tokens[datconf.FieldName].Value):
		found.problem, found.offset = "the entry lacks its ia_name", tokens[datconf.FieldName].Start
	case field == datconf.FieldThreadSafety && nextFits && datconf.FieldDefault.Accepts(token.Value):
		next := tokens[field+1]
		found.cause, found.problem = "field-order", "threadsafety must come before default"
		found.text, found.certain = replaceToken(replaceToken(line, next, token.Value), token, next.Value), true
	case nextFits:
		found.cause = "extra-field"
		found.problem = fmt.Sprintf("%s stands where %s belongs; a field with a space in it needs quotes", datconf.Quote(excerpt(token.Value)), field)
		if token.Value == tokens[field-1].Value {
			found.text, found.certain = line[:token.Start]+line[tokens[field+1].Start:], true
		}
	case field == datconf.FieldProviderVersion && token.Quoted && isProviderVersion(tokens[datconf.FieldLibrary].Value):
		found.problem, found.offset = "the entry lacks its lib_path", tokens[datconf.FieldLibrary].Start
	case belongsLater(field, token):
		found.problem = "the entry lacks its " + field.String() + " field"
		if usual := usualValue(field, providerAmong(tokens)); usual != "" {
			found.text, found.certain = line[:token.Start]+usual+" "+line[token.Start:], true
		}
	default:
		return mending{}, false
	}
	return found, true
}

func isProviderVersion(word string) bool {
	return datconf.FieldProviderVersion.Accepts(word) && !strings.Contains(word, ".so")
}

// belongsLater reports whether a token is plainly a later field than the one it stands for.
func belongsLater(field datconf.Field, token datconf.Token) bool {
	switch {
	case field == datconf.FieldProviderVersion:
		return token.Quoted
	case field == datconf.FieldAPI && datconf.FieldThreadSafety.Accepts(token.Value):
		return true
	default:
		return field < datconf.FieldDefault && datconf.FieldDefault.Accepts(token.Value) || strings.Contains(token.Value, ".so")
	}
}

func providerAmong(tokens []datconf.Token) *datconf.Provider {
	named := slices.IndexFunc(tokens, func(token datconf.Token) bool { return datconf.ProviderOf(token.Value) != nil })
	if named < 0 {
		return nil
	}
	return datconf.ProviderOf(tokens[named].Value)
}

// usualValue is what a field must hold for the entry to work, or "" if only a
// vendor could tell.
func usualValue(field datconf.Field, provider *datconf.Provider) string {
	switch {
	case field == datconf.FieldDefault:
		return datconf.Default
	case provider == nil:
		return ""
	case field == datconf.FieldAPI:
		return "u" + provider.API.String()
	case field == datconf.FieldThreadSafety:
		return datconf.NonThreadSafe
	default:
		return provider.Version()
	}
}

// respell returns the value that a misspelt field stands for, or "".
func respell(field datconf.Field, value string, provider *datconf.Provider) string {
	switch field {
	case datconf.FieldAPI:
		number := strings.ReplaceAll(strings.TrimLeft(value, "uUvV"), ",", ".")
		if number == "2" {
			return "u2.0"
		}
		if major, minor, _ := strings.Cut(number, "."); isNumber(major) && isNumber(minor) {
			return "u" + number
		}
		return ""
	case datconf.FieldProviderVersion:
		// libdat2 checks the form and then ignores the value.
		return usualValue(field, provider)
	default:
		nearest, _ := suggest.Nearest(value, keywords[field])
		// "unthreadsafe" is as near to one keyword as to its opposite.
		if nearest != "" && !strings.EqualFold(value[:1], nearest[:1]) {
			return ""
		}
		return nearest
	}
}
