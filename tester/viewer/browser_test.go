package viewer_test

import (
	"context"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/mxschmitt/playwright-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter/web"
	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/tester/viewer"
)

func TestInChromium(t *testing.T) {
	t.Parallel()
	found, err := web.Install(t.Context(), web.Options{BrowserPath: os.Getenv("CHROMIUM_PATH")})
	require.NoError(t, err)
	driver, err := playwright.Run(&playwright.RunOptions{DriverDirectory: found.Driver, Stdout: io.Discard, Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	defer func() { assert.NoError(t, driver.Stop()) }()
	var launch playwright.BrowserTypeLaunchOptions
	if filepath.IsAbs(found.Browser) { // otherwise it is Playwright's own
		launch.ExecutablePath = &found.Browser
	}
	browser, err := driver.Chromium.Launch(launch)
	require.NoError(t, err)
	defer func() { assert.NoError(t, browser.Close()) }()

	for name, test := range map[string]func(*testing.T, playwright.Browser){
		"watching":         testWatching,
		"the keyboard":     testReportByKeyboard,
		"runs":             testRunsByKeyboard,
		"typed text":       testTypedTextSurvives,
		"clicks":           testClicksStartOnlyWhatIsMeant,
		"without script":   testWithoutScript,
		"narrow and dark":  testNarrowAndDark,
		"the file, opened": testReportFile,
	} {
		t.Run(name, func(t *testing.T) { test(t, browser) })
	}
}

// tab fails its test on any error in the page, a breach of its policy included.
type tab struct {
	playwright.Page
	t *testing.T
}

func openTab(t *testing.T, browser playwright.Browser, address string, opts playwright.BrowserNewPageOptions) tab {
	t.Helper()
	page, err := browser.NewPage(opts)
	require.NoError(t, err)
	page.SetDefaultTimeout(float64(soon.Milliseconds()))
	var problems sync.Map
	page.OnPageError(func(err error) { problems.Store(err.Error(), nil) })
	page.OnConsole(func(m playwright.ConsoleMessage) {
		// A page tells of a conflict itself. Autofocus is for a large picture as it
		// opens, so it does not matter if Chromium skips it as the page loads.
		if !strings.Contains(m.Text(), "409 (Conflict)") && !strings.HasPrefix(m.Text(), "Autofocus processing was blocked") {
			problems.Store(m.Text(), nil)
		}
	})
	t.Cleanup(func() {
		title, err := page.Title()
		assert.NoError(t, err)
		assert.NotEqual(t, "run", title, "a model's words ran")
		for problem := range problems.Range {
			t.Errorf("in the page: %s", problem)
		}
		assert.NoError(t, page.Close())
	})
	p := tab{page, t}
	p.visit(address)
	return p
}

func (p tab) visit(address string) {
	p.t.Helper()
	_, err := p.Goto(address)
	require.NoError(p.t, err)
}

// sees waits for each selector to match something visible.
func (p tab) sees(selectors ...string) {
	p.t.Helper()
	for _, selector := range selectors {
		require.NoError(p.t, p.Locator(selector).First().WaitFor(), selector)
	}
}

func (p tab) click(selector string) {
	p.t.Helper()
	require.NoError(p.t, p.Locator(selector).First().Click(), selector)
}

func (p tab) fill(selector, text string) {
	p.t.Helper()
	require.NoError(p.t, p.Locator(selector).Fill(text), selector)
}

func (p tab) press(selector, key string) {
	p.t.Helper()
	require.NoError(p.t, p.Locator(selector).First().Press(key), selector)
}

func (p tab) eval(expression string) any {
	p.t.Helper()
	value, err := p.Evaluate(expression)
	require.NoError(p.t, err)
	return value
}

func testWatching(t *testing.T, browser playwright.Browser) {
	t.Helper()
	s := newStudio(t, paced)
	first := openTab(t, browser, s.base+"?token="+token, playwright.BrowserNewPageOptions{})
	second := openTab(t, browser, s.base+"?token="+token, playwright.BrowserNewPageOptions{})
	first.fill("#change", "brighter")
	first.click(".play button")
	s.turns <- struct{}{}
	first.sees("#stage img[alt='Picture 2']", "#stage .marks circle[cx='40'][cy='30']", "text=23 turns left")

	first.click("#log .thumb")
	s.turns <- struct{}{}
	first.sees("text=Never arrived", "#log img[alt='Picture 3']", "#stage img[alt='Picture 1']")
	first.click("#unpin")
	first.sees("#stage img[alt='Picture 3']")

	const log = `document.getElementById("log").textContent`
	followed := first.eval(log)
	assert.Contains(t, followed, hostile)
	first.visit(first.URL())
	assert.Equal(t, followed, first.eval(log), "a reload shows what was followed")
	second.sees("#stage img[alt='Picture 3']")
	assert.Equal(t, followed, second.eval(log))

	second.click("button.stop")
	first.sees("text=Stopping.")
	close(s.turns)
	first.sees("text=Session 1 was stopped", ".play button")
	assert.Empty(t, first.eval(`document.getElementById("change").value`))
	assert.Equal(t, "brighter", s.finished().Changes[0].Text)

	first.fill("#change", "half typed")
	s.played()
	first.sees("text=Session 2 is over")
	assert.Equal(t, "half typed", first.eval(`document.getElementById("change").value`), "a session of someone else's took the text")
}

func testReportByKeyboard(t *testing.T, browser playwright.Browser) {
	t.Helper()
	s := newStudio(t).played()
	p := openTab(t, browser, s.base+"history?token="+token, playwright.BrowserNewPageOptions{Permissions: []string{"clipboard-read", "clipboard-write"}})
	p.press(".sessions a", "Enter")
	p.sees("#start-work:disabled")

	p.press("#saw .shot", "Enter")
	p.sees(".large:popover-open img[alt='Picture 2']")
	p.press(":focus", "ArrowRight")
	p.sees(".large:popover-open img[alt='Picture 3']")
	p.press(":focus", "Escape")
	p.sees("#saw .shot:focus")

	p.press("input[value=s1-p2]", "Space")
	p.press("input[value=s1-p2]", "Enter") // starts nothing
	p.press("#start-work:enabled", "Enter")
	p.press("#copy:visible", "Enter")
	p.sees("text=Copied")
	want, err := s.finished().Handoff("s1-p2")
	require.NoError(t, err)
	assert.Equal(t, want, p.eval("navigator.clipboard.readText()"))
}

func testWithoutScript(t *testing.T, browser playwright.Browser) {
	t.Helper()
	s := newStudio(t, paced, func(s *studio) {
		s.projects[0].Handoff = func(_ context.Context, work viewer.Work) (string, error) { return "took " + work.Items[0].ID, nil }
	})
	p := openTab(t, browser, s.base+"?token="+token, playwright.BrowserNewPageOptions{JavaScriptEnabled: new(false)})
	p.click(".play button")
	p.sees("button.stop")
	close(s.turns)
	s.shows("Not playing")
	p.click("text=Read the report")
	p.click("input[value=s1-p0]")
	p.click("#start-work")
	p.sees("text=took s1-p0")

	p.click("nav >> text=Memory")
	p.fill("#memory", "\none\ntwo\n")
	p.click("button:text('Save')")
	p.sees("text=Saved.")
	assert.Equal(t, "\none\ntwo\n", s.memory())
}

func testNarrowAndDark(t *testing.T, browser playwright.Browser) {
	t.Helper()
	s := newStudio(t, withJobs, func(s *studio) { s.projects[0].Name = "A_name_far_too_long_for_a_narrow_screen_with_nowhere_to_break" }).played().ranEveryJob()
	p := openTab(t, browser, s.base, playwright.BrowserNewPageOptions{Viewport: &playwright.Size{Width: 320, Height: 640}})
	const colours = `(({color, backgroundColor}) => color + backgroundColor)(getComputedStyle(document.body))`
	light := p.eval(colours)
	require.NoError(t, p.EmulateMedia(playwright.PageEmulateMediaOptions{ColorScheme: playwright.ColorSchemeDark}))
	assert.NotEqual(t, light, p.eval(colours))
	for _, page := range []string{"?", "history?", "report?session=1", "memory?", "jobs?", "steps?session=1", sweepPage, routePage, checkPage} {
		p.visit(s.base + page + "&token=" + token)
		assert.EqualValues(t, 320, p.eval("document.documentElement.scrollWidth"), "%s scrolls sideways", page)
	}
}

func testReportFile(t *testing.T, browser playwright.Browser) {
	t.Helper()
	s := newStudio(t).played()
	files, err := s.store().Files(t.Context(), 1)
	require.NoError(t, err)
	file, err := os.Create(filepath.Join(t.TempDir(), "report.html"))
	require.NoError(t, err)
	require.NoError(t, s.finished().WriteHTML(file, files))
	require.NoError(t, file.Close())
	require.NoError(t, os.Remove(filepath.Join(s.finished().Location, store.FrameFile(2))))

	p := openTab(t, browser, "file://"+filepath.ToSlash(file.Name()), playwright.BrowserNewPageOptions{Offline: new(true)})
	p.sees("h1:text('session 1 of " + filepath.Base(s.dir) + " (fake)')")
	p.click("#saw .shot")
	p.sees(".large:popover-open [aria-label='Picture 2'] use")
	assert.EqualValues(t, 160, p.eval(`document.querySelector(".large:popover-open use").getBBox().width`))
	assert.Equal(t, true, p.eval(`document.querySelector(".large:popover-open svg").clientWidth > 800`))
}
