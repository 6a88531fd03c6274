package run

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"rdmacheck/harness/event"
)

const (
	redrawEvery = 200 * time.Millisecond
	eraseLine   = "\r\x1b[K"
)

// Progress keeps one status line on a terminal, and is silent anywhere else.
type Progress struct {
	stop    chan struct{}
	drawing sync.WaitGroup

	mu      sync.Mutex
	targets []string
	tallies map[string]*tally
}

type tally struct {
	planned, done int
	stage         string
}

// ShowProgress starts drawing on stderr, until Close.
func ShowProgress(stderr io.Writer, targets []Target) *Progress {
	progress := &Progress{stop: make(chan struct{}), tallies: map[string]*tally{}}
	for _, target := range targets {
		progress.targets = append(progress.targets, target.Name)
		progress.tallies[target.Name] = &tally{}
	}
	if file, isFile := stderr.(*os.File); isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		progress.drawing.Go(func() { progress.draw(file) })
	}
	return progress
}

// Watch counts an event.
func (p *Progress) Watch(target string, happened event.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	count := p.tallies[target]
	count.planned += len(happened.Planned)
	if happened.Result != nil {
		count.done++
	}
	if happened.Stage != "" {
		count.stage = happened.Stage
	}
}

// Close erases the line.
func (p *Progress) Close() {
	close(p.stop)
	p.drawing.Wait()
}

func (p *Progress) draw(terminal *os.File) {
	defer fmt.Fprint(terminal, eraseLine)
	started := time.Now()
	ticks := time.Tick(redrawEvery)
	for {
		select {
		case <-p.stop:
			return
		case <-ticks:
		}
		width, _, err := term.GetSize(int(terminal.Fd()))
		if err != nil || width < 2 {
			width = 80
		}
		// A line that wrapped could not be erased.
		fmt.Fprintf(terminal, "%s%.*s", eraseLine, width-1, p.line(time.Since(started)))
	}
}

func (p *Progress) line(elapsed time.Duration) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	var sum tally
	var stages, unfinished []string
	for _, name := range p.targets {
		count := p.tallies[name]
		sum = tally{planned: sum.planned + count.planned, done: sum.done + count.done}
		if count.stage != "" {
			stages = append(stages, count.stage)
		} else if count.planned == 0 || count.done < count.planned {
			unfinished = append(unfinished, fmt.Sprintf("%q", name))
		}
	}
	line := fmt.Sprintf("%s  %d of %d checks", elapsed.Truncate(time.Second), sum.done, sum.planned)
	for _, stage := range stages {
		line += "; " + stage
	}
	if len(unfinished) > 0 {
		line += "; waiting for " + strings.ReplaceAll(strings.Join(unfinished, ", "), `"`, "")
	}
	return line
}
