package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/playwitness/playwitness/adapter/web"
	"github.com/playwitness/playwitness/backend"
	"github.com/playwitness/playwitness/backend/auto"
	"github.com/playwitness/playwitness/cmd/playwitness/internal/workspace"
	"github.com/playwitness/playwitness/internal/plain"
)

// diagnosis is what doctor found.
type diagnosis struct {
	Browser  part   `json:"browser"`
	Driver   part   `json:"driver"`
	Backends []part `json:"backends"`
	// Chosen is the backend that play would use, if there is one.
	Chosen string `json:"chosen,omitempty"`
}

// part is one thing that may be missing.
type part struct {
	Name   string `json:"name"`
	Ready  bool   `json:"ready"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

func (a *app) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the browser, its driver and each backend, with no paid call",
		Long: `Check the browser, its driver and each backend, and name the fix for whatever is
missing. The driver is installed if it is not yet. No paid call is made.

Exit codes: 0 a game can be played, if only by the scout; 3 the browser does not
start, or the backend, model or server that was asked for is not there.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.doctor(cmd.Context()) },
	}
	a.modelFlags(cmd)
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) doctor(ctx context.Context) error {
	ws, err := a.workspace()
	if err != nil {
		return err
	}
	var d diagnosis
	opts := ws.AutoOptions()
	d.Backends, d.Chosen, err = examineBackends(ctx, opts)
	if err != nil {
		return err
	}
	d.Browser, d.Driver = examineBrowser(ctx, web.Options{BrowserPath: a.where.Getenv("CHROMIUM_PATH"), Progress: a.progress})
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := a.result(d, d.text()); err != nil {
		return err
	}
	askedFor := opts.Backend != "" && opts.Backend != "auto" || opts.Model != "" || opts.BaseURL != ""
	if !d.Browser.Ready || askedFor && d.Chosen == "" {
		return exitNotDone
	}
	return nil
}

func examineBrowser(ctx context.Context, opts web.Options) (browser, driver part) {
	found, err := web.Install(ctx, opts)
	browser = part{Name: "browser", Ready: true, Detail: strings.TrimSpace(found.Version + " " + found.Browser)}
	driver = part{Name: "driver", Ready: true, Detail: found.Driver}
	if err != nil {
		browser = missing(browser.Name, err)
	} else if !found.Sandboxed {
		browser.Detail += ", without its sandbox, which needs user namespaces and a user other than root: open only games that you trust"
	}
	switch {
	case found.Driver != "":
	case browser.Ready:
		driver.Detail = "not installed, and not needed: it only downloads a browser"
	default:
		driver = part{Name: driver.Name, Detail: "not installed", Fix: "mend what the line above names, and run doctor again to install it"}
	}
	return browser, driver
}

// examineBackends tries every backend. The model and the server that were asked
// for go only to the one that they are meant for.
func examineBackends(ctx context.Context, opts auto.Options) (parts []part, chosen string, err error) {
	meant := opts.Backend
	chosen = workspace.Scout
	if meant != workspace.Scout {
		choice, err := auto.Choose(ctx, opts)
		if errors.Is(err, auto.ErrOptions) {
			return nil, "", err
		}
		chosen = choice.Name
		if meant == "" || meant == "auto" {
			meant = cmp.Or(chosen, "openai") // which serves any base URL
		}
	}

	parts = make([]part, len(auto.Names()))
	var wg sync.WaitGroup
	for i, name := range auto.Names() {
		one := opts
		one.Backend = name
		if name != meant {
			one.Model, one.BaseURL = "", ""
		}
		wg.Go(func() { parts[i] = examineBackend(ctx, one) })
	}
	wg.Wait()
	if slices.ContainsFunc(parts, func(p part) bool { return p.Name == chosen && !p.Ready }) {
		chosen = ""
	}
	return append(parts, part{Name: workspace.Scout, Ready: true, Detail: "built in; needs no model"}), chosen, nil
}

func examineBackend(ctx context.Context, opts auto.Options) part {
	choice, err := auto.Choose(ctx, opts)
	if err != nil {
		return missing(opts.Backend, err)
	}
	// With no model named, a compatible server is asked for its list, which is free.
	if choice.Name == "openai" && choice.Server != "" && opts.Model != "" {
		opts.Model = ""
		_, err := auto.Choose(ctx, opts)
		if failure, ok := errors.AsType[*backend.Error](err); ok && failure.Kind == backend.ErrorUnavailable {
			return missing(opts.Backend, err)
		}
	}
	return part{Name: opts.Backend, Ready: true, Detail: strings.TrimPrefix(choice.String(), choice.Name+", ")}
}

func missing(name string, err error) part {
	if failure, ok := errors.AsType[*backend.Error](err); ok {
		return part{Name: name, Detail: failure.Text, Fix: failure.Fix}
	}
	return part{Name: name, Detail: err.Error()}
}

func (d diagnosis) text() string {
	var b strings.Builder
	for _, p := range append([]part{d.Browser, d.Driver}, d.Backends...) {
		state := "ok"
		if !p.Ready {
			state = "missing"
		}
		fmt.Fprintf(&b, "%-12s %-8s %s\n", p.Name, state, plain.Line(p.Detail))
		if p.Fix != "" {
			fmt.Fprintf(&b, "%-21s fix: %s\n", "", plain.Line(p.Fix))
		}
	}
	switch d.Chosen {
	case "":
		b.WriteString("\nplay would find no model. --backend scout needs none.\n")
	case workspace.Scout:
		b.WriteString("\nplay would use the scout.\n")
	default:
		fmt.Fprintf(&b, "\nplay would use %s. No paid call was made, so keys and sign-ins were found but not tried.\n", d.Chosen)
	}
	return b.String()
}
