package honesty

// Observation is something that the tester says it saw.
type Observation struct {
	// Frame is the first picture cited, or zero if there is none.
	Frame int `json:"frame"`
	// Frames is every picture cited, when there are several.
	Frames []int  `json:"frames,omitempty"`
	Text   string `json:"text"`
	// Reached is set by [Pictures.Observations].
	Reached Reached `json:"reached,omitempty"`
}

// Cited returns the pictures that the observation cites.
func (o Observation) Cited() []int {
	switch {
	case len(o.Frames) > 0:
		return o.Frames
	case o.Frame != 0:
		return []int{o.Frame}
	}
	return nil
}

func observation(text string, pictures []int) Observation {
	o := Observation{Text: text}
	if len(pictures) > 0 {
		o.Frame = pictures[0]
	}
	if len(pictures) > 1 {
		o.Frames = pictures
	}
	return o
}

// Kind says whether the tester saw something go wrong, or would only prefer a change.
type Kind string

// The kinds of proposal.
const (
	Bug        Kind = "bug"
	Suggestion Kind = "suggestion"
)

// Proposal is something that the tester would change, as it stated it.
type Proposal struct {
	Kind Kind   `json:"kind"`
	Text string `json:"text"`
	// Evidence is the pictures cited, whether or not they were taken.
	Evidence []int `json:"evidence"`
}

// Seen is the answer to "what did you see?", not yet anchored.
type Seen struct {
	Observations []Observation
	Questions    []string
	// Readable is false if nothing in the reply could be read.
	Readable bool
	// Unread are the lines that may hold a claim and could not be read.
	Unread []string
}

// Plan is the answer to "is anything worth changing?", not yet anchored.
type Plan struct {
	Proposals []Proposal
	// Readable is false if nothing in the reply could be read. A readable plan
	// with no proposals says that nothing is worth changing.
	Readable bool
	// Unread are the lines that may hold a claim and could not be read.
	Unread []string
}

// ReadSeen reads the lines "SAW n: text" and "QUESTION: text".
func ReadSeen(reply string) Seen { return readClaims(reply, "SAW", "QUESTION").seen() }

func (r reading) seen() Seen {
	seen := Seen{Readable: r.readable, Unread: r.unread}
	for _, c := range r.claims {
		if c.marker == "QUESTION" {
			seen.Questions = append(seen.Questions, c.text)
		} else {
			seen.Observations = append(seen.Observations, observation(c.text, c.pictures))
		}
	}
	return seen
}

// ReadPlan reads the lines "BUG n, m: text" and "IDEA n: text", or "NOTHING".
func ReadPlan(reply string) Plan { return readClaims(reply, "BUG", "IDEA").plan() }

func (r reading) plan() Plan {
	plan := Plan{Readable: r.readable, Unread: r.unread}
	for _, c := range r.claims {
		kind := Suggestion
		if c.marker == "BUG" {
			kind = Bug
		}
		plan.Proposals = append(plan.Proposals, Proposal{Kind: kind, Text: c.text, Evidence: c.pictures})
	}
	return plan
}
