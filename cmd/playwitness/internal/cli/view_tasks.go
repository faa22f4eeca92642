package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/playwitness/playwitness/cmd/playwitness/internal/workspace"
	"github.com/playwitness/playwitness/tester/report"
	"github.com/playwitness/playwitness/tester/sweep"
	"github.com/playwitness/playwitness/tester/viewer"
)

// do carries out a task of the viewer as its command would. Like play, it reads the config again.
func (h *viewHost) do(ctx context.Context, task viewer.Task) (viewer.TaskResult, error) {
	where := h.home.Options
	where.Project, where.Progress = h.home.Dir, task.Progress
	do, ok := map[viewer.TaskKind]func(context.Context, workspace.Options, viewer.Task) (viewer.TaskResult, error){
		viewer.TaskSweep: sweepTask, viewer.TaskCheck: checkTask, viewer.TaskRoutes: routesTask,
		viewer.TaskVerify: verifyTask, viewer.TaskKeep: keepTask,
	}[task.Kind]
	if !ok {
		return viewer.TaskResult{}, fmt.Errorf("there is no task %q", task.Kind)
	}
	return do(ctx, where, task)
}

func sweepTask(ctx context.Context, where workspace.Options, _ viewer.Task) (result viewer.TaskResult, err error) {
	where.Model = workspace.ModelOptions{} // the command's model is for Play, and the page promises a sweep without one
	ws, err := workspace.Open(where)
	if err != nil {
		return result, err
	}
	rep, err := ws.Sweep(ctx, sweep.Options{})
	if rep != nil {
		result.Folder = rep.Dir
	}
	return result, err
}

func checkTask(ctx context.Context, where workspace.Options, task viewer.Task) (viewer.TaskResult, error) {
	rep, err := workspace.Check(ctx, where, workspace.CheckOptions{Only: task.Names, Accept: task.Accept})
	return viewer.TaskResult{Folder: rep.Folder}, err
}

func routesTask(ctx context.Context, where workspace.Options, task viewer.Task) (result viewer.TaskResult, err error) {
	ws, err := workspace.Open(where)
	if err != nil {
		return result, err
	}
	rep, err := ws.RunRoutes(ctx, workspace.RunRoutes{Names: task.Names, Accept: task.Accept})
	if rep != nil {
		result.Folder = rep.Folder
	}
	return result, err
}

func verifyTask(ctx context.Context, where workspace.Options, task viewer.Task) (viewer.TaskResult, error) {
	ws, err := workspace.Open(where)
	if err != nil {
		return viewer.TaskResult{}, err
	}
	v, err := workspace.Verify(ctx, where, ws.Path(task.Tape))
	if err != nil {
		return viewer.TaskResult{}, err
	}
	result := viewer.TaskResult{Text: "Not known", Outcome: report.Inconclusive}
	switch v.Status {
	case sweep.Gone:
		result = viewer.TaskResult{Text: "Fixed", Outcome: report.Passed}
	case sweep.StillThere:
		result = viewer.TaskResult{Text: "Still there", Outcome: report.Failed}
	}
	if v.Reason != "" && v.Status == sweep.Gone {
		result.Text, result.Outcome = "Fixed, but "+v.Reason, report.Noteworthy
	} else if v.Reason != "" {
		result.Text += ": " + v.Reason
	}
	result.Text = strings.TrimSuffix(result.Text, ".") + "."
	return result, nil
}

func keepTask(ctx context.Context, where workspace.Options, task viewer.Task) (viewer.TaskResult, error) {
	ws, err := workspace.Open(where)
	if err != nil {
		return viewer.TaskResult{}, err
	}
	from := strconv.Itoa(task.Session)
	if task.Picture > 0 {
		from += ":" + strconv.Itoa(task.Picture)
	}
	kept, err := ws.KeepSession(ctx, from, workspace.KeepRoute{Name: task.Route, Until: task.Until})
	if err != nil {
		return viewer.TaskResult{}, err
	}
	return viewer.TaskResult{Text: workspace.KeptText(kept, task.Until == ""), Outcome: report.Passed}, nil
}
