// Package folder writes what --out promises: report.json, junit.xml, index.html and the evidence.
package folder

import (
	"io"
	"maps"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"rdmacheck/harness/report"
	"rdmacheck/harness/report/digest"
	"rdmacheck/harness/report/junit"
	"rdmacheck/harness/report/outdir"
	"rdmacheck/harness/report/page"
)

const (
	junitName = "junit.xml"
	pageName  = "index.html"
)

// Folder is a folder for one report, reserved until Close.
type Folder struct {
	*outdir.Folder
	path string
}

// Open creates and reserves the folder. It fails if a file of the user's is in the way.
func Open(path string) (*Folder, error) {
	dir, err := outdir.Open(path, report.FileName, junitName, pageName)
	if err != nil {
		return nil, err
	}
	return &Folder{Folder: dir, path: path}, nil
}

// Page is the path of index.html.
func (f *Folder) Page() string { return filepath.Join(f.path, pageName) }

// Write replaces the folder's report.
func (f *Folder) Write(d *digest.Digest, evidence report.Evidence) error {
	return f.Replace(func(batch *outdir.Batch) error {
		// The evidence comes first, so that it is in place before anything names it.
		for _, name := range slices.Sorted(maps.Keys(evidence)) {
			err := batch.Add(name, func(w io.Writer) error {
				_, err := w.Write(evidence[name])
				return err
			})
			if err != nil {
				return err
			}
		}
		var writers errgroup.Group
		for name, write := range map[string]func(io.Writer) error{
			report.FileName: d.Report.WriteJSON,
			junitName:       func(w io.Writer) error { return junit.Write(w, d) },
			pageName:        func(w io.Writer) error { return page.Write(w, d, evidence) },
		} {
			writers.Go(func() error { return batch.Add(name, write) })
		}
		return writers.Wait()
	})
}
