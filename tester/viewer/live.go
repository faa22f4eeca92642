package viewer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"io"
	"net/http"
	"time"

	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester"
	"github.com/playwitness/playwitness/tester/report"
)

const (
	// Events are looked for often. Listing the sessions costs more in a project
	// with thousands, and matters only when one begins or ends.
	readEvery = 100 * time.Millisecond
	listEvery = time.Second

	// wonderAfter is how long a wait lasts before the page says what it is for.
	wonderAfter = 2 * time.Second

	heartbeat = 15 * time.Second
	// writeLimit is how long a browser may stop reading before it is disconnected.
	writeLimit = 30 * time.Second
)

// live is one reader's view of a project's latest session.
type live struct {
	*visit
	*feed
	// Report is set once the session is over.
	Report *report.Report
	// Request is what the Play form holds.
	Request PlayRequest

	// Refused is why this request's form did nothing.
	Refused error

	entry  store.Entry
	listed time.Time
	play   playState
	// unread is the error from reading the store, if there was one.
	unread error
}

func newLive(visit *visit) *live {
	visit.Tab, visit.Title = "live", "Live"
	l := &live{visit: visit, feed: &feed{}}
	l.refresh()
	return l
}

// refresh catches up with the store.
func (l *live) refresh() {
	before := l.play
	l.play = l.viewer.playState(l.Project)
	ending := l.Running() && l.Phase == tester.PhaseSaving
	if l.play.stage != before.stage || l.Starting() || ending || time.Since(l.listed) >= listEvery {
		l.listed, l.unread = time.Now(), l.list()
	}
	// Events are read after the state, so a session that is over has them all.
	if l.unread == nil && l.files != nil {
		l.unread = l.read()
	}
}

func (l *live) list() error {
	entry, err := latestSession(l.ctx(), l.Project.Store)
	if err != nil || entry == l.entry {
		return err
	}
	if entry.ID != l.entry.ID {
		next := &feed{Session: entry.ID}
		if entry.ID > 0 {
			next.files, err = l.Project.Store.Files(l.ctx(), entry.ID)
			if err != nil {
				return err
			}
		}
		l.feed = next
	}
	l.entry, l.Report = entry, nil
	if entry.ID > 0 && entry.State != store.Running {
		l.Report = report.Open(l.ctx(), l.Project.Store, entry)
	}
	return nil
}

// Running reports whether a session is playing, whoever started it.
func (l *live) Running() bool { return l.entry.State == store.Running }

// Starting reports whether Play was pressed and its session has yet to begin.
func (l *live) Starting() bool {
	return l.play.stage == preparing || l.play.stage == running && l.entry.ID <= l.play.latest
}

// Ours reports whether the viewer started what is playing, and so can stop it.
func (l *live) Ours() bool { return l.Starting() || l.Running() && l.play.stage != idle }

// Stopping reports whether Stop was pressed.
func (l *live) Stopping() bool { return l.Ours() && l.play.stopping }

// Busy reports whether Play would be refused.
func (l *live) Busy() bool { return l.Running() || l.play.stage != idle }

// Problem returns a failure that no report shows, or nil.
func (l *live) Problem() error {
	if l.entry.ID > l.play.latest {
		return l.unread
	}
	return cmp.Or(l.play.problem, l.unread)
}

// Routes names the routes that a session can start from.
func (l *live) Routes() []string { return l.routeNames() }

// Waiting says what the session has been waiting for, and how long, once that is long enough to wonder.
func (l *live) Waiting() string {
	what, from := l.awaited(), l.heard
	if l.Starting() {
		what, from = "the game and the player to start", l.play.pressed
	} else if !l.Running() {
		return ""
	}
	if from.IsZero() || time.Since(from) < wonderAfter {
		return ""
	}
	return fmt.Sprintf("Waiting for %s, for %s", what, since(from))
}

// cardView is a card, with what a template needs to link to its picture.
type cardView struct {
	*card
	URL string
	// Small is set in the log, whose pictures load as they are scrolled to.
	Small bool
}

// View is for the templates that show a card.
func (l *live) View(c *card) cardView {
	return cardView{c, l.File(l.Session, store.FrameFile(c.Picture)), true}
}

// Stage is the latest picture, marked with the input that led to it.
func (l *live) Stage() *cardView {
	var c card
	switch {
	case l.Starting():
		return nil
	case l.Shown != nil:
		c = *l.Shown
	case l.Report != nil && l.Report.Frames > 0: // Hearth's sessions have no events
		c = card{Picture: l.Report.Frames, Size: l.sizeOf(l.Report.Frames)}
	default:
		return nil
	}
	c.Title = fmt.Sprintf("Picture %d", c.Picture)
	if c.Input == "" && l.Before != nil && l.Before.Input != "" {
		c.Title, c.Points = c.Title+", after: "+l.Before.Input, l.Before.Points
	}
	view := l.View(&c)
	view.Small = false
	return &view
}

func showLive(visit *visit) error {
	if err := visit.open(); err != nil {
		return err
	}
	l := newLive(visit)
	l.Request = l.play.request
	if l.entry.ID > l.play.latest { // a session has taken the change, while a goal may serve again
		l.Request.Change = ""
	}
	return visit.show(http.StatusOK, "live", l)
}

// refuseForm shows why a form was refused, and keeps what was typed in it.
func refuseForm(visit *visit, typed PlayRequest, refused error) error {
	l := newLive(visit)
	l.Request = typed
	if !errors.Is(refused, l.Problem()) { // or it would be said twice
		l.Refused = refused
	}
	return visit.show(statusOf(refused), "live", l)
}

// streamLive keeps a page up to date with server-sent events. Each is a region
// of the page as HTML, and a stream starts with all of them, so there is no
// position to resume from and nothing that a reconnection can miss.
func (v *Viewer) streamLive(visit *visit) error {
	if err := visit.open(); err != nil {
		return err
	}
	visit.w.Header().Set("Content-Type", "text/event-stream")
	visit.w.Header().Set("X-Accel-Buffering", "no") // or a host's nginx would hold it back
	if visit.r.Method == http.MethodHead {
		return nil
	}
	s := &stream{live: newLive(visit), sent: map[string]template.HTML{}}
	tick := time.NewTicker(readEvery)
	defer tick.Stop()
	for over := false; s.send() == nil && !over; s.refresh() {
		select {
		case <-tick.C:
		case <-v.life.Done():
			over = true // after one more look, at how the session ended
		case <-visit.ctx().Done():
			return nil
		}
	}
	return nil // an error in sending means that there is nobody to tell
}

// stream is a live view that remembers what its browser has been sent.
type stream struct {
	*live
	sent map[string]template.HTML
	// The browser already has the cards that sentFeed held when it had read sentOffset bytes.
	sentFeed   *feed
	sentCards  int
	sentOffset int64
	wrote      time.Time
}

func (s *stream) send() error {
	if err := s.sendCards(); err != nil {
		return err
	}
	for _, region := range []string{"stage", "status", "waiting", "controls", "outcome"} {
		html, err := render(region, s.live)
		if err == nil && html != s.sent[region] {
			s.sent[region], err = html, s.sendHTML(html)
		}
		if err != nil {
			return err
		}
	}
	if time.Since(s.wrote) > heartbeat {
		return s.write(":\n\n")
	}
	return nil
}

func (s *stream) sendCards() error {
	defer func() { s.sentFeed, s.sentCards, s.sentOffset = s.feed, len(s.Cards), s.offset }()
	if s.feed != s.sentFeed {
		return s.sendRegion("log", s.live)
	}
	if s.offset == s.sentOffset {
		return nil
	}
	for _, c := range s.Cards[max(0, s.sentCards-1):] {
		if err := s.sendRegion("card", s.View(c)); err != nil {
			return err
		}
	}
	return nil
}

func (s *stream) sendRegion(name string, data any) error {
	html, err := render(name, data)
	if err != nil {
		return err
	}
	return s.sendHTML(html)
}

// sendHTML sends HTML as a JSON string, so that a line break cannot end the event early.
func (s *stream) sendHTML(html template.HTML) error {
	data, err := json.Marshal(html)
	if err != nil {
		return err
	}
	return s.write("data: " + string(data) + "\n\n")
}

func (s *stream) write(text string) error {
	control := http.NewResponseController(s.w)
	s.wrote = time.Now()
	_ = control.SetWriteDeadline(s.wrote.Add(writeLimit)) // not every writer has deadlines
	if _, err := io.WriteString(s.w, text); err != nil {
		return err
	}
	return control.Flush()
}
