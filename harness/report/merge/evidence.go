package merge

import (
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"rdmacheck/harness/report"
	"rdmacheck/harness/report/digest"
	"rdmacheck/harness/report/plain"
	"rdmacheck/harness/verdict"
)

// Bounds on the evidence that a merged report takes along. Copying every
// transcript of a large fleet would take far longer than all the rest.
const (
	MaxEvidenceFiles = 2000
	MaxEvidenceBytes = 64 << 20
)

const evidenceDir = "evidence/"

// numberEvidence moves an input's evidence to a folder named after its place among the inputs.
func (i *input) numberEvidence(index int) {
	dir := evidenceDir + strconv.Itoa(index+1) + "/"
	for n := range i.Results {
		names := i.Results[n].Evidence
		for k, name := range names {
			names[k] = dir + strings.TrimPrefix(name, evidenceDir)
		}
	}
}

// Evidence reads the evidence, that of the worst results first, and makes the
// report forget what it does not return. It counts the files that were over the bounds.
func (m *Merged) Evidence() (evidence report.Evidence, leftOut int) {
	var byGrade [len(digest.Counts{})][]*verdict.Result
	for i := range m.Report.Results {
		if result := &m.Report.Results[i]; len(result.Evidence) > 0 {
			grade := digest.GradeOf(result)
			byGrade[grade] = append(byGrade[grade], result)
		}
	}

	evidence = report.Evidence{}
	room, tried := int64(MaxEvidenceBytes), map[string]bool{}
	load := func(name string) {
		if tried[name] {
			return
		}
		if tried[name] = true; len(tried) > MaxEvidenceFiles {
			leftOut++
			return
		}
		content, err := m.read(name, room+1)
		switch {
		case err != nil: // A report.json often travels without its folder.
		case int64(len(content)) > room:
			leftOut++
		default:
			evidence[name], room = content, room-int64(len(content))
		}
	}
	for _, result := range slices.Concat(byGrade[:]...) {
		result.Evidence = slices.DeleteFunc(result.Evidence, func(name string) bool {
			load(name)
			_, loaded := evidence[name]
			return !loaded
		})
	}
	return evidence, leftOut
}

// read stays inside the evidence folder of the report that names the file.
func (m *Merged) read(name string, limit int64) ([]byte, error) {
	relative, inside := strings.CutPrefix(name, evidenceDir)
	if !inside || !fs.ValidPath(name) || plain.Line(name) != name {
		return nil, fs.ErrInvalid
	}
	from := m.inputs[0]
	if len(m.inputs) > 1 {
		number, rest, _ := strings.Cut(relative, "/")
		index, _ := strconv.Atoi(number) // numberEvidence wrote it.
		from, relative = m.inputs[index-1], rest
	}
	root, err := os.OpenRoot(from.dir())
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if info, err := root.Stat(evidenceDir + relative); err != nil || !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	file, err := root.Open(evidenceDir + relative)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

// ReadsFrom reports whether a folder holds one of the reports that were merged.
func (m *Merged) ReadsFrom(dir string) bool {
	target, err := os.Stat(dir)
	return err == nil && slices.ContainsFunc(m.inputs, func(each *input) bool {
		source, err := os.Stat(each.dir())
		return err == nil && os.SameFile(source, target)
	})
}
