package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
	"github.com/playwitness/playwitness/adapter/web"
)

// gamesErrors returns the names of the uncaught errors that count as the game's.
func gamesErrors(obs adapter.Observation) (names []string) {
	for _, in := range obs.Incidents {
		if in.Kind == adapter.IncidentError && !in.Foreign {
			name, _, _ := strings.Cut(in.Text, ":")
			names = append(names, name)
		}
	}
	return names
}

func TestStandInsCanBeUsed(t *testing.T) {
	obs := play(t, `<script type=module>
		const popup = open("/share");
		popup.blur(); popup.postMessage("hello", "*"); popup.addEventListener("load", log); popup.location.replace("/thanks");
		log(popup.closed);
	</script>`).step(0)
	assert.Equal(t, []string{"true"}, obs.Events)
	assert.Equal(t, []string{"blocked: a pop-up of the game's own was blocked, so what it holds cannot be played @share"}, summary(obs.Incidents))
}

// The shared adapter is offline, so no host beyond loopback is looked up.
func TestOnlyWhatWeKeptFromTheGameIsExcused(t *testing.T) {
	const draw = `<canvas id=view></canvas><script>onkeydown = () => view.getContext("2d").drawImage(hero, 0, 0)</script>`
	for name, c := range map[string]struct {
		body string
		want []string
	}{
		"a blocked picture": {`<img id=hero src=https://cdn.example/hero.png>` + draw, nil},
		"a missing picture": {`<img src=https://cdn.example/logo.png><img id=hero src=hero.png>` + draw, []string{"InvalidStateError"}},
		"withheld data":     {`<script>fetch(".levels.json").then((r) => r.json())</script>`, nil},
		"missing data":      {`<script>open("https://ads.example"); fetch("levels.json").then((r) => r.json())</script>`, []string{"SyntaxError"}},
		"a start cut short": {`<script src=https://cdn.example/sdk.js></script><script>
			setInterval(() => {}, 16);
			onkeydown = () => { setTimeout(() => ads.show()); setTimeout(() => score++); new Array(-1) };
			var ads = new SDK(); let score = 0;
		</script>`, []string{"RangeError"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := open(t, onShared(t, files{"index.html": c.body, ".levels.json": "[]"}), adapter.OpenOptions{})
			assert.Equal(t, c.want, gamesErrors(r.tap("A")))
		})
	}
}

func TestDialogsThatComeBackGetOtherAnswers(t *testing.T) {
	a := onShared(t, files{"index.html": preamble + `<script>onkeydown = () => {
		let door;
		while (!(door = Number(prompt("Door 1-3?")))) alert("No");
		while (confirm("Again?"));
		while (prompt("Next name?") !== null);
		log(door);
	}</script>`})
	recording, err := adapter.Record(t.Context(), a, adapter.OpenOptions{})
	require.NoError(t, err)
	first := run{recording, t}.tap("A")
	require.NoError(t, recording.Close())
	assert.Equal(t, []string{"1"}, first.Events)
	assert.Equal(t, first.Incidents, open(t, a, recording.Tape().Open).tap("A").Incidents)
}

func TestAFrameMayGoAwayInTheMiddleOfAStep(t *testing.T) {
	for name, leave := range map[string]string{"reloads": `location.reload()`, "is removed": `frameElement.remove()`} {
		t.Run(name, func(t *testing.T) {
			r := open(t, onShared(t, files{
				"index.html": preamble + `<iframe src=inner.html></iframe>`,
				"inner.html": `<script>onkeydown = () => setTimeout(() => { parent.eval("log('left')"); ` + leave + `; (function load() { fetch("inner.html").then(load) })() }, 50)</script>`,
			}), adapter.OpenOptions{})
			assert.Equal(t, []string{"left"}, r.step(30, key("A", true)).Events)
		})
	}
}

func TestTheGameIsWhereItsURLLeads(t *testing.T) {
	game := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<script>null.x</script>`)
	})
	door := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, r.FormValue("to"), http.StatusFound)
	})
	obs := open(t, newAdapter(t, door+"?to="+game, web.Options{Viewport: small}), adapter.OpenOptions{}).step(0)
	assert.Equal(t, "index.html:1", obs.Incidents[0].Source)
	assert.Contains(t, obs.Files, "index.html")

	// Offline, so that this host is never looked up.
	_, err := newAdapter(t, door+"?to=https://game.example/", web.Options{Offline: true}).Open(t.Context(), adapter.OpenOptions{})
	require.ErrorIs(t, err, web.ErrNoGame)
	assert.ErrorContains(t, err, "it redirects to https://game.example/")
}

func TestABlockedScriptDoesNotExcuseTheGamesOwnServer(t *testing.T) {
	game := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusInternalServerError)
		fmt.Fprint(w, `<script src=https://cdn.example/font.js></script>`)
	})
	// Offline, so that this host is never looked up.
	_, err := newAdapter(t, game, web.Options{Viewport: small, Offline: true}).Open(t.Context(), adapter.OpenOptions{})
	require.ErrorAs(t, err, new(*adapter.Fault))
	assert.ErrorContains(t, err, "HTTP 500")
}
