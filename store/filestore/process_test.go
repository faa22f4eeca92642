package filestore_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/playwitness/playwitness/store"
	"github.com/playwitness/playwitness/store/filestore"
)

const peerProject = "FILESTORE_TEST_PEER_PROJECT"

func TestMain(m *testing.M) {
	if dir := os.Getenv(peerProject); dir != "" {
		obey(filestore.New(dir))
		return
	}
	goleak.VerifyTestMain(m)
}

// obey is the life of a peer: it answers each order with a line.
func obey(s store.SessionStore) {
	ctx := context.Background()
	var r store.Recorder
	for orders := bufio.NewScanner(os.Stdin); orders.Scan(); {
		var err error
		switch order, text, _ := strings.Cut(orders.Text(), " "); order {
		case "begin":
			if r, err = s.Begin(ctx); err == nil {
				err = r.Put(ctx, store.FrameFile(1), []byte("picture"))
			}
		case "spawn": // a child that outlives the peer, until the orders end
			child := exec.Command(os.Args[0])
			child.Stdin = os.Stdin
			err = child.Start()
		case "remember":
			err = remember(ctx, s, text+"\n")
		case "churn":
			fmt.Println("ok")
			err = churn(ctx, s)
		}
		if err != nil {
			fmt.Println(err)
		} else {
			fmt.Println("ok")
		}
	}
}

// remember adds a line to the memory, however many others are doing the same.
func remember(ctx context.Context, s store.SessionStore, line string) error {
	for {
		old, err := s.Memory(ctx)
		if err == nil {
			err = s.SetMemory(ctx, old, old+line)
		}
		if !errors.Is(err, store.ErrConflict) {
			return err
		}
	}
}

// whole returns content in which any cut or mixture shows.
func whole(id int) string { return strings.Repeat(fmt.Sprintf("%07d\n", id), 4096) }

// churn records sessions until it fails or is killed.
func churn(ctx context.Context, s store.SessionStore) error {
	for {
		r, err := s.Begin(ctx)
		if err != nil {
			return err
		}
		content := whole(r.Entry().ID)
		old, err := s.Memory(ctx)
		err = errors.Join(err, r.Put(ctx, store.FrameFile(1), []byte(content)), s.SetMemory(ctx, old, content),
			r.Commit(ctx, []byte(content)), r.Close())
		if err != nil {
			return err
		}
	}
}

// A peer is another process that uses the project's store.
type peer struct {
	t       testing.TB
	cmd     *exec.Cmd
	orders  io.WriteCloser
	answers *bufio.Reader
}

func (p project) startPeer() *peer {
	self, err := os.Executable()
	require.NoError(p.t, err)
	cmd := exec.Command(self)
	cmd.Env = append(os.Environ(), peerProject+"="+p.dir)
	// Unlike StdinPipe's, this pipe stays open for the peer's child.
	stdin, orders, err := os.Pipe()
	require.NoError(p.t, err)
	cmd.Stdin = stdin
	answers, err := cmd.StdoutPipe()
	require.NoError(p.t, err)
	require.NoError(p.t, errors.Join(cmd.Start(), stdin.Close()))

	other := &peer{p.t, cmd, orders, bufio.NewReader(answers)}
	p.t.Cleanup(func() {
		other.kill()
		assert.NoError(p.t, orders.Close())
	})
	return other
}

func (p *peer) tell(order string) {
	_, err := fmt.Fprintln(p.orders, order)
	require.NoError(p.t, err)
}

func (p *peer) answer() string {
	line, err := p.answers.ReadString('\n')
	require.NoError(p.t, err)
	return strings.TrimSpace(line)
}

func (p *peer) do(order string) {
	p.tell(order)
	require.Equal(p.t, "ok", p.answer())
}

func (p *peer) kill() {
	if p.cmd.ProcessState == nil {
		require.NoError(p.t, p.cmd.Process.Kill())
		require.Error(p.t, p.cmd.Wait())
	}
}

func (p project) startPeers(n int) []*peer {
	peers := make([]*peer, n)
	for i := range peers {
		peers[i] = p.startPeer()
	}
	for _, other := range peers {
		other.do("wake")
	}
	return peers
}

func TestAKilledSessionFreesTheProjectAndKeepsItsPictures(t *testing.T) {
	p := newProject(t)
	other := p.startPeer()
	other.do("begin")
	other.do("spawn") // as a browser might, it outlives the session's process

	_, err := p.Begin(t.Context())
	require.ErrorIs(t, err, store.ErrBusy)
	assert.Equal(t, map[int]store.State{1: store.Running}, p.states())

	other.kill()
	assert.Equal(t, map[int]store.State{1: store.Interrupted}, p.states())
	assert.Equal(t, "picture", p.read("tester/sessions/0001/frames/0001.png"))
	p.begin()
	assert.Equal(t, map[int]store.State{1: store.Interrupted, 2: store.Running}, p.states())
}

func TestOneOfTwentyRacingProcessesBegins(t *testing.T) {
	p := newProject(t)
	peers := p.startPeers(20)
	for _, other := range peers {
		other.tell("begin")
	}
	answers := map[string]int{}
	for _, other := range peers {
		answers[other.answer()]++
	}
	assert.Equal(t, map[string]int{"ok": 1, store.ErrBusy.Error(): 19}, answers)
	assert.Equal(t, map[int]store.State{1: store.Running}, p.states())
}

func TestRacingProcessesLoseNoMemory(t *testing.T) {
	p := newProject(t)
	peers := p.startPeers(6)
	var want []string
	for round := range 5 {
		for i, other := range peers {
			want = append(want, fmt.Sprintf("%d-%d", round, i))
			other.tell("remember " + want[len(want)-1])
		}
	}
	for i := range want {
		require.Equal(t, "ok", peers[i%len(peers)].answer())
	}
	assert.ElementsMatch(t, want, strings.Fields(p.memory()))
}

func TestKillsLeaveNothingHalfWritten(t *testing.T) { killAtRandom(t, 10) }

// killAtRandom kills a process that is recording sessions, over and over, and
// returns how many sessions ended in each state.
func killAtRandom(t *testing.T, kills int) map[store.State]int {
	t.Helper()
	p, moments := newProject(t), rand.New(rand.NewPCG(1, 2))
	require.NoError(t, p.SetMemory(t.Context(), "", whole(0)))
	seen, counts := map[int]store.State{}, map[store.State]int{}
	for range kills {
		other := p.startPeer()
		other.do("churn")
		time.Sleep(time.Duration(moments.Int64N(int64(20 * time.Millisecond))))
		other.kill()

		memory := p.memory()
		id, _ := strconv.Atoi(memory[:min(7, len(memory))])
		require.True(t, memory == whole(id), "the memory is not whole")
		states := p.states()
		require.Subset(t, states, seen, "a session vanished or changed")
		for id, state := range states {
			if seen[id] == "" {
				p.requireWhole(id, state)
				counts[state]++
			}
		}
		seen = states
	}
	assert.Equal(t, len(seen)+1, p.begin().Entry().ID)
	return counts
}

func (p project) requireWhole(id int, state store.State) {
	require.NotEqual(p.t, store.Running, state)
	files, err := p.Files(p.t.Context(), id)
	require.NoError(p.t, err)
	for _, name := range []string{store.FrameFile(1), store.NoteFile} {
		if data, err := fs.ReadFile(files, name); state == store.Finished || err == nil {
			require.True(p.t, string(data) == whole(id), "%s of session %d is not whole: %v", name, id, err)
		}
	}
}
