package datconf

import "strings"

// Fate is what libdat2 does with one line.
type Fate int

// The fates of a line.
const (
	Blank         Fate = iota // the line has no field
	Registered                // it enters the static registry
	Skipped                   // it is well formed, but nondefault, for the kernel, or too long a name
	Dropped                   // it is malformed
	Unpredictable             // it is dropped or registered, as stale bytes on the heap decide
)

// Aftermath is what one line does to the rest of the file.
type Aftermath int

// The aftermaths of a line, from harmless to worst.
const (
	Continues    Aftermath = iota
	MayStop                // an Unpredictable line also has an unclosed quote
	Stops                  // libdat2 reads no further
	CorruptsHeap           // libdat2 copies the rest of the file over its heap
)

// Reading is how libdat2 takes one line.
type Reading struct {
	Fate      Fate
	Aftermath Aftermath
	// Culprit is the first field that libdat2 does not accept or does not
	// find. It is FieldCount where the line has too many.
	Culprit Field
	// Entry is set where the line is Registered or Skipped.
	Entry Entry
}

// WellFormed reports whether the line has eight fields that libdat2 accepts.
func (r Reading) WellFormed() bool {
	return r.Fate == Registered || r.Fate == Skipped
}

// ReadLine judges the fields of one line as dat_sr_parse_entry does.
func ReadLine(tokens []Token) Reading {
	if len(tokens) == 0 {
		return Reading{Fate: Blank}
	}
	culprit, answer := firstUnaccepted(tokens)
	if answer == accepted {
		return readWellFormed(tokens)
	}

	reading := Reading{Fate: Dropped, Culprit: culprit}
	if answer == overread {
		reading.Fate = Unpredictable
	}
	// libdat2 survives an unclosed quote while it reads an entry, but not
	// while it skips the remains of one that it has given up.
	last := tokens[len(tokens)-1]
	skippingRemains := last.Unclosed && int(culprit) < len(tokens)-1
	switch {
	case last.overflows():
		reading.Aftermath = CorruptsHeap
	case skippingRemains && answer == overread:
		reading.Aftermath = MayStop
	case skippingRemains:
		reading.Aftermath = Stops
	}
	return reading
}

func firstUnaccepted(tokens []Token) (Field, acceptance) {
	for field := range FieldCount {
		if int(field) == len(tokens) || tokens[field].Unclosed {
			return field, rejected
		}
		if answer := field.judge(tokens[field].Value); answer != accepted {
			return field, answer
		}
	}
	return FieldCount, acceptIf(len(tokens) == int(FieldCount))
}

func readWellFormed(tokens []Token) Reading {
	reading := Reading{Fate: Skipped, Entry: Entry{
		Key: Key{
			Name:       tokens[FieldName].Value,
			API:        parseAPI(tokens[FieldAPI].Value),
			ThreadSafe: strings.HasPrefix(tokens[FieldThreadSafety].Value, ThreadSafe),
		},
		Library:         tokens[FieldLibrary].Value,
		ProviderVersion: tokens[FieldProviderVersion].Value,
		Params:          tokens[FieldParams].Value,
		Platform:        tokens[FieldPlatform].Value,
	}}
	switch {
	case tokens[FieldAPI].Value[0] == 'k':
		reading.Culprit = FieldAPI
	case strings.HasPrefix(tokens[FieldDefault].Value, NonDefault):
		reading.Culprit = FieldDefault
	case len(reading.Entry.Name) > MaxNameLength:
		reading.Culprit = FieldName
	default:
		reading.Fate = Registered
	}
	return reading
}

// Registry is what libdat2 holds after it has read a file.
type Registry struct {
	// Entries are in the order of the file. Several may have one Key: see Reachable.
	Entries []Entry
	// Aftermath is that of line LastLine, if libdat2 did not get past it.
	Aftermath Aftermath
	LastLine  int
}

// Parse returns the entries that libdat2 is certain to register. Like libdat2,
// it passes over bad lines in silence; package lint explains them.
func Parse(content []byte) Registry {
	var (
		registry Registry
		tokens   []Token
	)
	for line := range strings.SplitSeq(string(content), "\n") {
		registry.LastLine++
		tokens = Tokenize(tokens, line)
		reading := ReadLine(tokens)
		if reading.Fate == Registered {
			reading.Entry.Line = registry.LastLine
			registry.Entries = append(registry.Entries, reading.Entry)
		}
		if reading.Aftermath != Continues {
			registry.Aftermath = reading.Aftermath
			break
		}
	}
	return registry
}

// Reachable returns, for each key in the order of first mention, the entry that
// dat_ia_openv uses: the first whose library loads, or else the first.
func (r Registry) Reachable(libraries *Libraries) []Entry {
	var reachable []Entry
	positions := make(map[Key]int, len(r.Entries))
	for _, entry := range r.Entries {
		position, seen := positions[entry.Key]
		switch {
		case !seen:
			positions[entry.Key] = len(reachable)
			reachable = append(reachable, entry)
		case !libraries.Find(reachable[position].Library).Loads() && libraries.Find(entry.Library).Loads():
			reachable[position] = entry
		}
	}
	return reachable
}
