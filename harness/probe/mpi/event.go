// Package mpi runs MPI jobs with no compiler: the ranks are rdmacheck itself,
// calling libmpi through purego. It reports what happens and judges nothing.
package mpi

import (
	"fmt"
	"syscall"
	"time"
)

// Stage is how far a rank has got.
type Stage int

// The stages, in the order in which a rank reaches them.
const (
	NotStarted  Stage = iota
	Started           // about to load the library and call MPI_Init
	Initialised       // MPI_Init returned
	Exchanged         // its messages arrived intact
	Forked            // a child of fork ended, if it was asked to make one
	Finalised         // MPI_Finalize returned
)

// Launcher stands in Event.Rank for whatever does not come from a rank.
const Launcher = -1

// Event is one line of the supervisor's output. Apart from Rank, one field is set.
type Event struct {
	Rank     int       `json:"rank"`
	Output   string    `json:"output,omitempty"` // a line that was printed
	Progress *Progress `json:"progress,omitempty"`
	Gone     bool      `json:"gone,omitempty"` // the rank's process has ended
	Clock    *Clock    `json:"clock,omitempty"`
	// Launch is a shell command that the launcher wants run on the other node.
	Launch string `json:"launch,omitempty"`
	End    *End   `json:"end,omitempty"`
}

// Progress is a rank's own report.
type Progress struct {
	Stage Stage `json:"stage"`
	// Failure says why the rank could not get past Stage.
	Failure  string    `json:"failure,omitempty"`
	Memlock  uint64    `json:"memlock,omitempty"`  // with Started: the soft limit in bytes
	Size     int       `json:"size,omitempty"`     // with Initialised: of MPI_COMM_WORLD
	Handlers []Handler `json:"handlers,omitempty"` // with Initialised
	// Waited is how long the rank has slept between polls for its first message. It is no progress.
	Waited time.Duration `json:"waited,omitempty"`
}

var stageNames = []string{"not started", "started", "MPI_Init returned", "messages arrived", "ready to finish", "MPI_Finalize returned"}

func (p Progress) String() string {
	switch {
	case p.Failure != "":
		return p.Failure
	case p.Waited > 0:
		return fmt.Sprintf("has waited %s for a message", p.Waited.Round(time.Millisecond))
	case p.Stage == Initialised:
		return fmt.Sprintf("%s in a world of %d, with handlers %v", stageNames[p.Stage], p.Size, p.Handlers)
	case p.Stage >= 0 && int(p.Stage) < len(stageNames):
		return stageNames[p.Stage]
	default:
		return fmt.Sprintf("stage %d", p.Stage)
	}
}

// Handler is a signal that the library no longer leaves to its default action.
type Handler struct {
	Signal string `json:"signal"`
	// Library is the file that holds the handler, or "" if it has been unloaded.
	Library string `json:"library"`
}

// Clock is the time that a job has used. Other work on the computer adds to neither part.
type Clock struct {
	// Asleep is time in which no thread ran, waited for a processor or waited for a disk.
	Asleep time.Duration `json:"asleep"`
	CPU    time.Duration `json:"cpu"`
}

// Since is the time used after an earlier reading.
func (c Clock) Since(earlier Clock) Clock {
	return Clock{Asleep: c.Asleep - earlier.Asleep, CPU: c.CPU - earlier.CPU}
}

// End is how the launcher ended by itself.
type End struct {
	Code   int            `json:"code"`
	Signal syscall.Signal `json:"signal,omitempty"`
}

// progressMark starts a Progress among a rank's output. Sharing one stream keeps the two in order.
const progressMark = "\x1erdmacheck "

// socketName is where the supervisor listens, in the job's folder.
const socketName = "ranks.sock"
