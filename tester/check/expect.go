package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check/internal/blame"
	"github.com/playwitness/playwitness/tester/check/internal/list"
	"github.com/playwitness/playwitness/tester/check/internal/request"
	"github.com/playwitness/playwitness/tester/check/internal/screen"
)

// want returns what the step expects of the screen.
func (s Expect) want(inSetup bool) screen.Want {
	switch {
	case s.Scene != "":
		return screen.Scene{Name: s.Scene}
	case s.Stat != "":
		return screen.Stat{Name: s.Stat, Min: s.Min, Max: s.Max, Equals: s.Equals}
	case s.Sound != "":
		return screen.Sound{Name: s.Sound}
	}
	return screen.Shown{Locator: s.finder(), State: screen.State(s.State), Value: s.Value, URL: s.URL, InSetup: inSetup}
}

func (s Expect) run(ctx context.Context, r *runner) error {
	want := s.want(r.inSetup)
	if !r.Caps.Senses.Has(want.Senses()) {
		return blame.Test("%s", want.Unreadable())
	}
	if s.Describe != "" {
		_, err := r.Locate(ctx, s.finder().WithoutText(), screen.ToSee)
		if err != nil {
			return err
		}
	}
	limit := cmp.Or(s.Within, r.Timeout)
	if s.State == Absent && s.Within > 0 && r.holds(s) {
		r.notef("Expecting %s held at once, so it did not watch for %v. To see that it stays away, wait first.", want, s.Within)
	}
	ok, err := r.AwaitFully(ctx, limit, func() bool { return r.holds(s) })
	if err != nil {
		return err
	}
	if !ok {
		return r.unmet(s, fmt.Sprintf("after %v", limit))
	}
	return r.met(s)
}

func (r *runner) holds(s Expect) bool {
	want := s.want(r.inSetup)
	return r.Caps.Senses.Has(want.Senses()) && want.Holds(r.Screen)
}

// met takes in an expectation that holds. It still fails if it could not have
// done otherwise.
func (r *runner) met(s Expect) error {
	want := s.want(r.inSetup)
	if why := want.CannotFail(r.Screen); why != "" {
		return blame.Test("%s", why)
	}
	want.Caveats(r.Screen, r.notef)
	if s.Describe != "" {
		return nil // a model's pick is itself a guess, so it confirms none
	}
	already := r.Confirm(want)
	if already && s.State != Absent {
		r.notef("Already true before the last inputs, and so no sign of their effect: %s.", want)
	}
	return nil
}

// unmet explains an expectation that does not hold.
func (r *runner) unmet(s Expect, when string) *blame.Failure {
	want := s.want(r.inSetup)
	if !r.Caps.Senses.Has(want.Senses()) {
		return blame.Test("%s", want.Unreadable())
	}
	return want.Unmet(r.Screen, r.Doubts, when)
}

func (ExpectCleanConsole) run(_ context.Context, r *runner) error {
	if lost := r.Doubts.Unreached(); len(lost) > 0 {
		r.notef("Not counted, since this machine could not reach the server: %s.", plain.Some(lost, 3))
	}
	if f := r.Doubts.Console(); f != nil {
		return f.GoOn()
	}
	return nil
}

func (s ExpectRequests) run(ctx context.Context, r *runner) error {
	want := request.Want(s)
	made, err := r.AwaitFully(ctx, r.Timeout, func() bool { return slices.ContainsFunc(r.Requests.All, want.Matches) })
	if err != nil {
		return err
	}
	if !made {
		seen := "The game made none at all"
		if lines := list.Distinct(list.Map(r.Requests.All, request.Line)); len(lines) > 0 {
			seen = "The game made " + plain.Some(lines, 10)
		}
		return r.Doubts.Action("no request matched, so nothing was checked. %s. Correct the url, or move this after the step that sends one", seen).GoOn()
	}
	matching := list.Filter(r.Requests.All, want.Matches)
	var wrong, unread []string
	for _, req := range matching {
		switch problem := want.Problem(req, r.secrets.Mask); {
		case problem == "":
		case req.BodyUnread && (s.Contains != "" || len(s.JSON) > 0):
			unread = append(unread, request.Line(req))
		default:
			wrong = append(wrong, request.Line(req)+" "+problem)
		}
	}
	switch {
	case len(wrong) > 0:
		return blame.Game("%d of %s did not carry the value: %s",
			len(wrong), plain.Count(len(matching), "matching request"), plain.Some(list.Distinct(wrong), 3)).GoOn()
	case len(unread) > 0:
		return blame.Test("the body of %s is a Blob or too large, and could not be read. Narrow the url, or expect a query or a header",
			plain.Some(list.Distinct(unread), 3)).GoOn()
	case r.Requests.Cut:
		return blame.Test("the game made more requests than are kept, so a wrong one may be missing. Move this step earlier").GoOn()
	}
	return nil
}

func (s ExpectRequests) selection() string {
	text := strings.TrimSpace(strings.ToUpper(s.Method) + " requests")
	if s.URL != "" {
		text += " to " + plain.Quote(s.URL)
	}
	return text
}
