package scaffold

import (
	_ "embed" // for the templates
	"regexp"
	"strconv"
	"strings"
	"text/template"
)

// ReportFolder is where the owner is told to have ci write.
const ReportFolder = "playwitness-report"

//go:embed files.tmpl
var templates string

// Config returns the text of the game's playwitness.yaml.
func (g Game) Config() ([]byte, error) {
	g.Location = strings.ReplaceAll(g.Location, "${", "$${") // a name is no variable
	return render("config", g)
}

// Workflow returns the text of a GitHub Actions workflow that gates pull
// requests. Dir leads from the repository's root to the project.
func (g Game) Workflow(dir string) ([]byte, error) {
	// GitHub would take ${{ in a name for an expression. This one stands for the text.
	literal := strings.NewReplacer("${{", "${{ '${{' }}").Replace
	g.Location = literal(g.Location)
	return render("workflow", struct {
		Game
		Dir string
	}{g, literal(dir)})
}

func render(name string, data any) ([]byte, error) {
	t, err := template.New("").Delims("<<", ">>").Funcs(template.FuncMap{"yaml": scalar, "hasPrefix": strings.HasPrefix}).Parse(templates)
	if err != nil {
		return nil, err
	}
	var b strings.Builder
	err = t.ExecuteTemplate(&b, name, data)
	return []byte(b.String()), err
}

var (
	plainScalar = regexp.MustCompile(`^(\.|[A-Za-z]([\w./ &-]*[\w.])?)$`)
	keyword     = regexp.MustCompile(`(?i)^(null|true|false|yes|no|on|off)$`)
)

// scalar returns text as a YAML value, in quotes if it needs them.
func scalar(text string) string {
	if plainScalar.MatchString(text) && !keyword.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}
