package fleet

import (
	"context"
	"slices"

	"rdmacheck/harness/event"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/run"
	"rdmacheck/harness/verdict"
)

// keepAllEvidenceUpTo is the largest fleet whose passes keep their transcripts.
// Those of thousands of sound nodes would only fill memory and the disk.
const keepAllEvidenceUpTo = 64

// launch is run.Launch for a node: paths are those that the user knows, and a
// transcript is passed on only when a result that keeps its evidence cites it.
func (f *Fleet) launch(ctx context.Context, node machine.Runner, request run.Request, emit event.Sink) {
	held := map[string]*event.Evidence{}
	run.Launch(ctx, node, request, func(happened event.Event) {
		if happened.Evidence != nil {
			held[happened.Evidence.Name] = happened.Evidence
			return
		}
		if result := resultOf(happened); result != nil {
			f.prefix.restore(result, request.Stack.Prefix)
			sound := slices.Contains([]verdict.Status{verdict.Pass, verdict.NotApplicable}, result.Status)
			if sound && len(f.nodes) > keepAllEvidenceUpTo {
				result.Evidence = nil
			}
			for _, name := range result.Evidence {
				if held[name] != nil {
					emit(event.Event{Evidence: held[name]})
					delete(held, name)
				}
			}
		}
		emit(happened)
	})
}

func resultOf(happened event.Event) *verdict.Result {
	if happened.Result != nil {
		return happened.Result
	}
	return happened.Extra
}
