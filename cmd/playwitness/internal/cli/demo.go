package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playwitness/playwitness/cmd/playwitness/internal/workspace"
	"github.com/playwitness/playwitness/examples/demo"
	"github.com/playwitness/playwitness/internal/plain"
)

func (a *app) demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo [FOLDER]",
		Short: "Change one line of a bundled game, and see what that did; needs no key",
		Long: `Play the bundled games, change one line at a time, and show what each change did:
pictures before and after, a route that repairs itself, and a route that is lost.
No model is called. The games are written to FOLDER, or to a new temporary folder.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, err := demoFolder(args)
			if err != nil {
				return err
			}
			scenes, err := demo.Run(cmd.Context(), dir, demo.Options{BrowserPath: a.where.Getenv("CHROMIUM_PATH"), Progress: a.progress})
			if err != nil {
				return err
			}
			return a.result(map[string]any{"folder": dir, "scenes": scenes}, demoText(dir, scenes))
		},
	}
	a.jsonFlag(cmd)
	return cmd
}

// demoFolder returns the absolute path of a folder that holds nothing of the user's.
func demoFolder(args []string) (string, error) {
	if len(args) == 0 {
		return os.MkdirTemp("", "playwitness-demo-")
	}
	if entries, err := os.ReadDir(args[0]); len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", workspace.WrongCall("%s is not an empty folder: name a new one, or none for a temporary one", args[0])
	}
	return filepath.Abs(args[0])
}

func demoText(dir string, scenes []demo.Scene) string {
	var b strings.Builder
	for _, s := range scenes {
		fmt.Fprintf(&b, "\n== %s\n\n%s", s.Edit, s.Report)
	}
	b.WriteString("\n== Open these in a browser\n\n")
	for _, s := range scenes {
		// The path of a file's URL starts with a slash, also before a drive's letter.
		page := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(s.Page), "/")}
		fmt.Fprintf(&b, "%s\n  %s\n", s.Edit, page.String())
	}
	fmt.Fprintf(&b, "\nOr browse them: playwitness view %s --backend scout\nFor your own game: playwitness init\n", plain.ShellWord(filepath.Join(dir, "homeward")))
	return b.String()
}
