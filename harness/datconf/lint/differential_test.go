package lint_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/datconf"
	"rdmacheck/harness/datconf/datconftest"
	"rdmacheck/harness/datconf/lint"
	"rdmacheck/harness/stack"
)

var (
	seed      = flag.Uint64("seed", 1, "the seed of TestAgreesWithLibdat2")
	fileCount = flag.Int("files", 3000, "the number of files in TestAgreesWithLibdat2")
)

// oracle is the real libdat2, with two providers that only record what they are given.
type oracle struct {
	prefix string
	site   datconf.Site
}

// answer is what libdat2 did with one file.
type answer struct {
	entries []string // as describe words them
	crashed bool
}

func newOracle(t *testing.T) oracle {
	prefix := t.TempDir()
	datconftest.Compile(t, prefix+"/oracle", "testdata/oracle.c", "-ldl")
	for _, name := range []string{"librecorder-a.so", "librecorder-b.so"} {
		datconftest.Compile(t, prefix+"/lib/"+name, "-shared", "-fPIC", `-DRECORDER="`+name+`"`, "testdata/oracle.c")
	}
	return oracle{prefix, datconf.Site{Libraries: datconf.NewLibraries(stack.Stack{Root: "/", Prefix: prefix})}}
}

func (o oracle) ask(t *testing.T, files []string) []answer {
	g := NewWithT(t)
	dir := t.TempDir()
	var output []byte
	for batch := range slices.Chunk(files, 1000) {
		command := exec.Command(o.prefix + "/oracle")
		command.Dir, command.Env = dir, []string{"LD_LIBRARY_PATH=" + o.prefix + "/lib"}
		for i, file := range batch {
			command.Args = append(command.Args, strconv.Itoa(i))
			g.Expect(os.WriteFile(filepath.Join(dir, strconv.Itoa(i)), []byte(file), 0o600)).To(Succeed())
		}
		printed, err := command.Output()
		g.Expect(err).NotTo(HaveOccurred())
		output = append(output, printed...)
	}

	var answers []answer
	var current answer
	for line := range strings.SplitSeq(string(output), "\n") {
		switch word, rest, _ := strings.Cut(line, " "); word {
		case "entry":
			current.entries = append(current.entries, rest)
		case "opens":
			current.entries[len(current.entries)-1] += " " + rest
		case "exit":
			current.crashed = rest != "0"
			answers, current = append(answers, current), answer{}
		}
	}
	g.Expect(answers).To(HaveLen(len(files)))
	return answers
}

// predict is the model's answer, in the oracle's words.
func (o oracle) predict(file string) []string {
	var entries []string
	for _, entry := range datconf.Parse([]byte(file)).Reachable(o.site.Libraries) {
		threadSafe := 0
		if entry.ThreadSafe {
			threadSafe = 1
		}
		described := fmt.Sprintf("u%s/%d x%x", entry.API, threadSafe, entry.Name)
		if o.site.Libraries.Find(entry.Library).State == datconf.LibraryUsable {
			described += fmt.Sprintf(" %s x%x", entry.Library, entry.Params)
		}
		entries = append(entries, described)
	}
	return entries
}

// doubtfulNames are those of the entries whose fate hangs on stale memory.
func doubtfulNames(file string) (names []string) {
	inDoubt := false
	for line := range strings.SplitSeq(file, "\n") {
		tokens := datconf.Tokenize(nil, line)
		reading := datconf.ReadLine(tokens)
		if reading.Fate == datconf.Unpredictable || inDoubt && len(tokens) > 0 {
			names = append(names, fmt.Sprintf("x%x", tokens[0].Value))
		}
		inDoubt = inDoubt || reading.Aftermath == datconf.MayStop
	}
	return names
}

func without(entries, names []string) []string {
	return slices.DeleteFunc(entries, func(entry string) bool { return slices.Contains(names, strings.Fields(entry)[1]) })
}

func predicts(report *lint.Report, effect string) bool {
	return slices.ContainsFunc(report.Findings, func(f lint.Finding) bool { return f.Observed["libdat2"] == effect })
}

func hasSyntaxError(report *lint.Report) bool {
	return slices.ContainsFunc(report.Findings, func(f lint.Finding) bool { return f.Requirement == &lint.Syntax })
}

func TestAgreesWithLibdat2(t *testing.T) {
	g := NewWithT(t)
	oracle := newOracle(t)
	forger := forger{rand.New(rand.NewPCG(*seed, 0))}
	files := make([]string, *fileCount)
	for i := range files {
		files[i] = forger.file()
	}

	var compared, crashes, corrupting, doubtful int
	var repaired []string
	for i, actual := range oracle.ask(t, files) {
		file := files[i]
		registry, report := datconf.Parse([]byte(file)), lint.Lint([]byte(file), oracle.site)
		g.Expect(report.Registered).To(Equal(len(registry.Entries)), "%q", file)
		if report.Registered < report.Entries {
			g.Expect(hasSyntaxError(report)).To(BeTrue(), "an entry is lost without a finding: %q", file)
		}
		if repair := lint.Fix([]byte(file), oracle.site); len(repair.Repaired) > 0 && !hasSyntaxError(repair.Remaining) {
			repaired = append(repaired, string(repair.Content))
		}
		if actual.crashed {
			crashes++
		}
		if actual.crashed || registry.Aftermath == datconf.CorruptsHeap {
			corrupting++
			g.Expect(predicts(report, "corrupts-heap")).To(BeTrue(), "the heap is corrupted without a finding: %q", file)
			continue
		}
		inDoubt := doubtfulNames(file)
		if len(inDoubt) > 0 {
			doubtful++
			g.Expect(hasSyntaxError(report)).To(BeTrue(), "%q", file)
		}
		g.Expect(without(actual.entries, inDoubt)).To(HaveExactElements(without(oracle.predict(file), inDoubt)), "%q", file)
		compared += len(actual.entries)
	}

	for i, actual := range oracle.ask(t, repaired) {
		g.Expect(actual.crashed).To(BeFalse(), "%q", repaired[i])
		g.Expect(actual.entries).To(HaveExactElements(oracle.predict(repaired[i])), "%q", repaired[i])
	}
	t.Logf("%d files, %d entries compared; %d files corrupt the heap and %d crashed; %d have a line in doubt; %d were repaired",
		len(files), compared, corrupting, crashes, doubtful, len(repaired))
	g.Expect(compared).To(BeNumerically(">", len(files)), "the files are too damaged to show much")
	g.Expect(crashes).To(BeNumerically(">", 0), "no file crashed libdat2")
	g.Expect(repaired).NotTo(BeEmpty())
}
