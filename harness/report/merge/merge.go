// Package merge joins the reports of separate runs into one.
package merge

import (
	"context"
	"maps"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"rdmacheck/harness/report"
	"rdmacheck/harness/verdict"
)

// Merged is a report made of others.
type Merged struct {
	Report *report.Report
	inputs []*input
}

type input struct {
	*report.Report
	path string // of report.json
}

func (i *input) dir() string { return filepath.Dir(i.path) }

// Reports reads and joins reports, given as folders or as files. A result that
// two of them share appears once. Where they disagree both results are kept, so
// that merging never hides a failure.
func Reports(ctx context.Context, paths []string) (*Merged, error) {
	inputs, err := readAll(ctx, paths)
	if err != nil {
		return nil, err
	}
	if len(inputs) == 1 {
		return &Merged{Report: inputs[0].Report, inputs: inputs}, nil
	}
	nameStacksApart(inputs)
	nameHostsApart(inputs)
	for i, each := range inputs {
		each.numberEvidence(i)
	}
	whole := joinHeads(inputs)
	if whole.Machines, err = joinMachines(inputs, whole); err != nil {
		return nil, err
	}
	whole.Results = joinResults(inputs)
	return &Merged{Report: whole, inputs: inputs}, nil
}

func readAll(ctx context.Context, paths []string) ([]*input, error) {
	inputs := make([]*input, len(paths))
	var next atomic.Int64
	readers, ctx := errgroup.WithContext(ctx)
	for range min(runtime.GOMAXPROCS(0), len(paths)) {
		readers.Go(func() error {
			reader := report.NewReader()
			for ctx.Err() == nil {
				i := int(next.Add(1)) - 1
				if i >= len(paths) {
					return nil
				}
				path := report.Locate(paths[i])
				loaded, err := reader.Read(path)
				if err != nil {
					return err
				}
				inputs[i] = &input{Report: loaded, path: path}
			}
			return context.Cause(ctx)
		})
	}
	return inputs, readers.Wait()
}

func joinHeads(inputs []*input) *report.Report {
	whole := &report.Report{Format: report.Format, Stack: inputs[0].Stack}
	var stacks, releases []string
	for _, each := range inputs {
		if whole.Started.IsZero() || (!each.Started.IsZero() && each.Started.Before(whole.Started)) {
			whole.Started = each.Started
		}
		if !maps.Equal(each.Stack.Versions, whole.Stack.Versions) {
			whole.Stack.Versions = nil
		}
		stacks, releases = append(stacks, each.Stack.Name), append(releases, each.Rdmacheck)
		whole.Interrupted = whole.Interrupted || each.Interrupted
		whole.Unmet = append(whole.Unmet, each.Unmet...)
		whole.Cells = append(whole.Cells, each.Cells...)
	}
	whole.Stack.Name, whole.Rdmacheck = joinNames(stacks), joinNames(releases)
	whole.Unmet, whole.Cells = distinct(whole.Unmet), distinct(whole.Cells)
	return whole
}

// joinResults sorts place by place, which is linear in the number of nodes.
func joinResults(inputs []*input) []verdict.Result {
	total := 0
	runs := map[report.Place][][]verdict.Result{}
	for _, each := range inputs {
		total += len(each.Results)
		for rest := each.Results; len(rest) > 0; {
			place, n := report.PlaceOf(&rest[0]), 1
			for n < len(rest) && report.PlaceOf(&rest[n]) == place {
				n++
			}
			runs[place], rest = append(runs[place], rest[:n]), rest[n:]
		}
		each.Results = nil
	}

	results := make([]verdict.Result, 0, total)
	for _, place := range slices.SortedFunc(maps.Keys(runs), report.Place.Compare) {
		start := len(results)
		for _, run := range runs[place] {
			results = append(results, run...)
		}
		if len(runs[place]) > 1 {
			slices.SortStableFunc(results[start:], verdict.Compare)
			results = results[:start+len(slices.CompactFunc(results[start:], sameResult))]
		}
		delete(runs, place)
	}
	return results
}

func sameResult(a, b verdict.Result) bool {
	return verdict.Compare(a, b) == 0 && a.Status == b.Status && a.Message == b.Message && reflect.DeepEqual(a.Observed, b.Observed)
}

// distinct drops repeats, keeping the order.
func distinct[T comparable](values []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(values, func(value T) bool {
		repeated := seen[value]
		seen[value] = true
		return repeated
	})
}
