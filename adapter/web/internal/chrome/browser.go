package chrome

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/systeminfo"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/internal/proc"
)

var (
	errBrowserGone  = errors.New("the browser crashed or was killed, which says nothing about the game")
	errGraphicsGone = errors.New("the browser's graphics process crashed or was killed and took the canvases with it, which says nothing about the game")
	errNoSandbox    = errors.New("the system does not allow the browser's sandbox")
)

// browser is a running browser. It has one window at a time.
type browser struct {
	*conn
	version string

	life context.Context // ends with the browser, and says why
	end  context.CancelCauseFunc
	// close ends the browser and removes its profile. It may be called again.
	close func() error

	window   atomic.Pointer[window] // gets the browser's events
	graphics atomic.Int64           // the id of its graphics process, once that is known
}

// launch starts a browser, in its sandbox wherever the system allows that.
func (p *Pool) launch() (*browser, error) {
	b, err := p.startBrowser(!p.unsandboxed.Load())
	if errors.Is(err, errNoSandbox) {
		p.unsandboxed.Store(true)
		b, err = p.startBrowser(false)
	}
	if err != nil && p.life.Err() == nil {
		return nil, fmt.Errorf("the browser did not start: %w. %s", err, installHint(runtime.GOOS))
	}
	return b, err
}

func (p *Pool) startBrowser(sandbox bool) (*browser, error) {
	profile, err := proc.NewTempDir("playwitness-browser-")
	if err != nil {
		return nil, err
	}
	var output proc.Tail
	cmd := exec.Command(p.program.Path, p.commandLine(profile.Path, sandbox)...)
	cmd.Stderr, cmd.Env = &output, environment(profile.Path)
	process, pipes, err := startWithPipes(cmd)
	if err != nil {
		return nil, errors.Join(err, profile.Close())
	}

	b := &browser{conn: newConn()}
	b.life, b.end = context.WithCancelCause(p.life)
	var talking sync.WaitGroup
	talking.Go(func() { b.end(b.write(b.life, pipes.commands)) })
	talking.Go(func() { b.end(b.read(pipes.answers, b.route)) })
	b.close = sync.OnceValue(func() error {
		b.end(ErrClosed)
		b.conn.end(context.Cause(b.life))
		err := errors.Join(p.stop(process, pipes.commands), pipes.answers.Close())
		talking.Wait()
		return errors.Join(err, profile.Close())
	})
	p.closeWhenEnded(b)

	if err := b.greet(p.opts.Patience); err != nil {
		closed := b.close() // this waits for the last of its output
		return nil, errors.Join(launchFailure(err, output.Lines(50), sandbox), closed)
	}
	return b, nil
}

// environment keeps a browser's temporary files in its profile, where they are
// removed however it ends. One is a socket, whose path cannot be much over 100 bytes.
func environment(profile string) []string {
	if len(profile) > 55 {
		return os.Environ()
	}
	return append(os.Environ(), "TMPDIR="+profile)
}

// stop ends a browser's processes. A whole browser may have files outside its
// profile, so it gets a moment to remove them. It exits when its commands end.
func (p *Pool) stop(process *proc.Process, commands *os.File) error {
	err := commands.Close()
	if !p.program.isShell() {
		select {
		case <-process.Done():
		case <-time.After(2 * time.Second):
		}
	}
	return errors.Join(err, process.Kill())
}

// greet waits until the browser answers, and learns its version.
func (b *browser) greet(patience time.Duration) error {
	ctx, cancel := withPatience(b.life, patience)
	defer cancel()
	about, err := ask(ctx, b, cdpbrowser.GetVersion, cdp.Empty{})
	_, b.version, _ = strings.Cut(about.Product, "/")
	return err
}

// sandboxRefusal matches what a browser prints when it cannot have its sandbox.
// It is narrow, since a healthy browser also mentions its sandbox in warnings.
var sandboxRefusal = regexp.MustCompile(`No usable sandbox|SUID sandbox helper|Failed to move to new namespace|crbug.com/(357670|638180)`)

// launchFailure picks the cause of a failed start out of what the browser printed.
func launchFailure(err error, output string, sandbox bool) error {
	if !errors.Is(err, errBrowserGone) {
		return err
	}
	if sandbox && sandboxRefusal.MatchString(output) {
		return errNoSandbox
	}
	first, _, _ := strings.Cut(output, "\n")
	if first == "" {
		return errors.New("it exited at once, and printed nothing")
	}
	return errors.New(plain.Clip(plain.Line(first), 300))
}

// pipes are our ends of the two pipes to a browser.
type pipes struct{ commands, answers *os.File }

func (p pipes) close() error { return errors.Join(p.commands.Close(), p.answers.Close()) }

// startWithPipes starts a browser that dies with us, and that a terminal's Ctrl-C misses.
func startWithPipes(cmd *exec.Cmd) (*proc.Process, pipes, error) {
	theirCommands, commands, err := os.Pipe()
	if err != nil {
		return nil, pipes{}, err
	}
	answers, theirAnswers, err := os.Pipe()
	if err != nil {
		return nil, pipes{}, errors.Join(err, theirCommands.Close(), commands.Close())
	}
	ours, theirs := pipes{commands, answers}, pipes{theirCommands, theirAnswers}
	defer theirs.close() //nolint:errcheck // the browser has its own copies, and ours were never used
	if err := passPipes(cmd, theirs); err != nil {
		return nil, pipes{}, errors.Join(err, ours.close())
	}
	process, err := proc.Start(context.Background(), cmd)
	if err != nil {
		return nil, pipes{}, errors.Join(err, ours.close())
	}
	return process, ours, nil
}

// ask sends a command to the browser itself, and waits for its answer.
func ask[P, R any](ctx context.Context, b *browser, command cdp.Command[P, R], params P) (result R, err error) {
	call := b.send("", command.Method, params)
	select {
	case <-call.done:
	case <-ctx.Done():
		return result, context.Cause(ctx)
	}
	if call.err != nil {
		return result, call.err
	}
	return result, decode(call.value, &result)
}

// route passes an event to the window, if there is one.
func (b *browser) route(event message) {
	if w := b.window.Load(); w != nil {
		w.handle(event)
	}
}

// processes returns the ids of the browser's processes of one type.
func (b *browser) processes(ctx context.Context, processType string) (ids []int64, err error) {
	info, err := ask(ctx, b, systeminfo.GetProcessInfo, cdp.Empty{})
	for _, p := range info.ProcessInfo {
		if p.Type == processType {
			ids = append(ids, p.ID)
		}
	}
	return ids, err
}

// checkGraphics fails if the graphics process is not the one of the last call.
// The browser replaces one that has died, and goes on with blank canvases.
func (b *browser) checkGraphics(ctx context.Context) error {
	ids, err := b.processes(ctx, "GPU")
	if err != nil {
		return err
	}
	var now int64
	if len(ids) > 0 {
		now = ids[0]
	}
	before := b.graphics.Swap(now)
	if before != 0 && before != now {
		b.end(errGraphicsGone)
		return errGraphicsGone
	}
	return nil
}
