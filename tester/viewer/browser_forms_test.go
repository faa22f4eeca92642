package viewer_test

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/mxschmitt/playwright-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/tester/viewer"
)

const save = "button:text-is('Save')"

func (p tab) value(selector string) string {
	p.t.Helper()
	value, err := p.Locator(selector).InputValue()
	require.NoError(p.t, err, selector)
	return value
}

func (p tab) back() {
	p.t.Helper()
	_, err := p.GoBack()
	require.NoError(p.t, err)
}

func (p tab) reload() {
	p.t.Helper()
	res, err := p.Reload()
	require.NoError(p.t, err)
	assert.Equal(p.t, "GET", res.Request().Method(), "a reload sent a form again")
}

func testTypedTextSurvives(t *testing.T, browser playwright.Browser) {
	t.Helper()
	s := newStudio(t, withJobs)
	p := openTab(t, browser, s.base+"?token="+token, playwright.BrowserNewPageOptions{})
	p.fill("[name=goal]", "win")
	typed := make(chan struct{})
	require.NoError(t, p.Route("**/forms.js", func(r playwright.Route) { <-typed; assert.NoError(t, r.Continue()) }))
	p.click("nav >> text=Memory")
	p.fill("#memory", "mine") // before the page has its script
	close(typed)
	require.NoError(t, p.WaitForLoadState())
	require.NoError(t, p.Unroute("**/forms.js"))
	p.click("nav >> text=Live")
	p.sees(".play")
	require.NoError(t, p.WaitForLoadState())
	assert.Equal(t, "win", p.value("[name=goal]"))
	p.click("nav >> text=Memory")
	p.sees("text=did not save")
	assert.Equal(t, "mine", p.value("#memory"))

	require.NoError(t, s.store().SetMemory(t.Context(), "", "theirs"))
	for _, leave := range []func(){p.back, p.reload, func() {}} {
		p.click(save)
		p.sees("#stored:text('theirs')")
		require.NoError(t, p.WaitForLoadState())
		leave()
		assert.Equal(t, "mine", p.value("#memory"))
	}
	assert.Equal(t, "theirs", s.memory())
	p.click(save) // from the page that shows both texts
	p.sees("text=Saved.", "[data-restored][hidden] ~ #memory")
	assert.Equal(t, "mine", s.memory())

	require.NoError(t, p.WaitForLoadState())
	p.fill("#memory", "a slip")
	p.reload()
	p.click("text=Discard it")
	p.sees("[data-restored][hidden] ~ #memory")
	assert.Equal(t, "mine", p.value("#memory"))
}

func testClicksStartOnlyWhatIsMeant(t *testing.T, browser playwright.Browser) {
	t.Helper()
	var handed atomic.Int32
	s := newStudio(t, func(s *studio) {
		s.projects[0].Handoff = func(context.Context, viewer.Work) (string, error) { handed.Add(1); return "", nil }
	}).played()
	p := openTab(t, browser, s.base+"report?session=1&token="+token, playwright.BrowserNewPageOptions{Viewport: &playwright.Size{Width: 400, Height: 900}})
	p.click("input[value=s1-p0]")
	for _, clicks := range []int{1, 2} {
		p.click("#preferences .shot")
		p.sees(".large:popover-open")
		p.eval("scrollTo(0, document.body.scrollHeight)")
		button, err := p.Locator("#start-work").BoundingBox()
		require.NoError(t, err)
		require.NoError(t, p.Mouse().Click(button.X+button.Width/2, button.Y+button.Height/2, playwright.MouseClickOptions{ClickCount: &clicks}))
		p.sees("article:not(:has(:popover-open))")
	}
	p.click("input[value=s1-p1]")
	require.NoError(t, p.Locator("#start-work").Dblclick())
	p.sees("text=2 items from session 1", "text=Handed over.")
	assert.EqualValues(t, 1, handed.Load())

	p.click("nav >> text=Live")
	require.NoError(t, p.Locator(".play button").Dblclick())
	p.sees("text=Session 2 is over")
	p.reload()
	assert.EqualValues(t, 0, p.eval(`document.querySelectorAll(".notice.bad").length`))
	assert.EqualValues(t, 1, s.plays.Load())
}

func testRunsByKeyboard(t *testing.T, browser playwright.Browser) {
	t.Helper()
	release := make(chan struct{})
	s := newStudio(t, withJobs, func(s *studio) {
		s.projects[0].Do = func(ctx context.Context, task viewer.Task) (viewer.TaskResult, error) {
			task.Progress("on its way")
			select {
			case <-release:
			case <-ctx.Done():
			}
			return s.doTask(ctx, task)
		}
	}).ranEveryJob()
	p := openTab(t, browser, s.base+"jobs?token="+token, playwright.BrowserNewPageOptions{})
	p.press("[value=route]", "Enter")
	p.sees("#progress >> text=on its way")
	close(release)
	p.sees("text=route run 2", ".sliding")

	p.press(".sliding input", "End")
	assert.Equal(t, "inset(0px 0% 0px 0px)", p.eval(`getComputedStyle(document.querySelector(".sliding .shot")).clipPath`))
	p.press("text=Side by side", "Enter")
	p.press(".pair .shot", "Enter")
	p.sees(".large:popover-open")
	p.press(":focus", "Shift+Tab")
	p.sees("article:not(:has(:popover-open))")

	p.visit(s.base + sweepPage)
	p.press("[name=verify]", "Enter")
	p.sees(".item >> text=It is gone")
	p.press(".figure .shot", "Enter") // the address now has a fragment
	p.sees(".large:popover-open button:focus")
	p.press(":focus", "Escape")
	p.press("text=Step through", "Enter")
	p.sees("#step:visible")
	first := p.eval(`document.getElementById("step-picture").src`)
	p.press("body", "ArrowRight")
	assert.NotEqual(t, first, p.eval(`document.getElementById("step-picture").src`))
	p.press("#step", "End")
	p.sees(".inputs li:last-child [aria-current]")
}
