package report

import "time"

// Job is a kind of work that saves a numbered [Run] in a project.
type Job string

// The jobs. Playing is not among them: it leaves a session.
const (
	JobSweep Job = "sweep"
	JobCheck Job = "check"
	JobRoute Job = "route"
)

// Outcome says what a run means for the game.
type Outcome string

// The outcomes.
const (
	Passed       Outcome = "passed"       // nothing is wrong, as far as the run can tell
	Noteworthy   Outcome = "noteworthy"   // something was found or has changed, which fails no gate by default
	Failed       Outcome = "failed"       // the game failed
	Inconclusive Outcome = "inconclusive" // it says nothing of the game, or has no report that can be read
)

// Run is one sweep, one run of the checks or one run of the routes, in a history.
type Run struct {
	Job Job `json:"job"`
	// Number counts the project's runs of that job from 1.
	Number int `json:"number"`
	// Project is the project's folder. Folder leads from there to the run's files.
	Project string `json:"project"`
	Folder  string `json:"folder"`
	// Time is when its report was saved or, if it has none, when it last wrote a file.
	Time    time.Time `json:"time,omitzero"`
	Outcome Outcome   `json:"outcome"`
	// Summary says in a few words what the run came to.
	Summary string `json:"summary"`
	// Pruned is set if its pictures were removed to free space.
	Pruned bool `json:"pruned,omitempty"`
}
