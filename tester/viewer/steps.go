package viewer

import (
	"fmt"
	"net/http"
	"strconv"

	"github.com/playwitness/playwitness/honesty"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/viewer/internal/saved"
)

// stepsPage shows a session or a clip one picture at a time, beside its inputs.
type stepsPage struct {
	*visit
	// Heading names what is stepped through, and Legend says what its inputs are.
	Heading, Legend string
	Back            link
	Steps           []step
	// At is the step that is shown. Previous and Next are addresses.
	At             step
	Previous, Next string
}

type step struct {
	// Number counts from 1. URL is the page's address at this step, and Picture that of its picture.
	Number       int
	URL, Picture string
	Label, Input string
	// Continues is set if the input is that of the step before, so that the list can leave it out.
	Continues bool
	// Current marks the entry of the list that holds the step which is shown.
	Current bool
}

func showSteps(v *visit) error {
	page, err := v.stepsPage()
	if err != nil {
		return err
	}
	if len(page.Steps) == 0 {
		return refuse(http.StatusNotFound, "there are no pictures to step through: none was taken, or they were pruned to free space")
	}
	for i := range page.Steps {
		v.form.Set("at", strconv.Itoa(i+1))
		page.Steps[i].Number, page.Steps[i].URL = i+1, "./steps?"+v.form.Encode()
	}
	number, _ := strconv.Atoi(v.r.URL.Query().Get("at")) // anything else is the first step
	last := len(page.Steps) - 1
	at := min(max(number-1, 0), last)
	page.At, page.Previous, page.Next = page.Steps[at], page.Steps[max(at-1, 0)].URL, page.Steps[min(at+1, last)].URL
	for page.Steps[at].Continues {
		at--
	}
	page.Steps[at].Current = true
	v.Tab, v.Title = "history", page.Heading
	return v.show(http.StatusOK, "steps", page)
}

func (v *visit) stepsPage() (*stepsPage, error) {
	from, err := v.source()
	if err != nil {
		return nil, err
	}
	return from.steps()
}

func (p *reportPage) steps() (*stepsPage, error) {
	r := p.Report
	page := &stepsPage{visit: p.visit, Heading: sentence(p.name()), Legend: "What was played next", Back: link{p.to(p.here), p.name()}}
	played := map[int]string{}
	for _, turn := range r.Turns {
		played[turn.Picture] = turn.Played
	}
	for n := 1; n <= r.Frames && !r.Pruned; n++ {
		s := step{Picture: p.File(r.Session, store.FrameFile(n)), Label: fmt.Sprintf("Picture %d", n), Input: played[n]}
		if (honesty.Pictures{PlacedFrom: r.PlacedFrom}).Reached(n) == honesty.Placed {
			s.Label += " (placed)"
		}
		page.Steps = append(page.Steps, s)
	}
	return page, nil
}

func (p *runPage) steps() (*stepsPage, error) {
	item, _ := p.Run.Item(p.form.Get("item"))
	page := &stepsPage{visit: p.visit, Heading: item.Title, Legend: "What the player pressed", Back: link{p.to(p.at(item)), p.name()}}
	if item.Clip == "" {
		return page, nil
	}
	files, err := saved.Files(p.Project.Dir, p.Run.Job, p.Run.Number)
	if err != nil {
		return nil, err
	}
	moments, err := saved.Moments(files, p.Run.File(item.Clip))
	if err != nil {
		return nil, fmt.Errorf("the clip cannot be read: %w", err)
	}
	for i, moment := range moments {
		page.Steps = append(page.Steps, step{
			Picture: p.runFile(p.Run, item.Clip, "frame", i), Label: moment.Time, Input: moment.Input,
			Continues: i > 0 && i < len(moments)-1 && moment.Input == moments[i-1].Input,
		})
	}
	return page, nil
}
