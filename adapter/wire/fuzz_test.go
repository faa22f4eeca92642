package wire

import (
	"bufio"
	"bytes"
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/adapter"
)

// FuzzReply reads a stream as each kind of reply. Whatever is accepted must
// be safe for the code that trusts an observation.
func FuzzReply(f *testing.F) {
	f.Add([]byte(`{"ok": true, "state": {"a": [NaN, -Infinity, "inf\""], "b": {}}, "render": "#é\r\n."}` + "\n"))
	f.Add([]byte("\ufeff\r\n" + `{"ok": false, "crash": true, "error": "x"}` + "\r\n"))
	f.Add([]byte(`{"ok": true, "tickRate": 60, "keyboard": true, "pictures": true, "width": 2, "height": 2, "actions": [{"name": "a", "key": "z"}]}` + "\n"))
	f.Add([]byte(`{"ok": true, "entities": [{"id": "a", "x": nan}], "map": {"cols": 2, "rows": 1, "solid": [true, false], "tiles": ["#"]}}` + "\n"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		line, err := readLine(bufio.NewReaderSize(bytes.NewReader(stream), 16), 4096)
		if err != nil {
			return
		}
		if standard, err := standardize(line); err == nil && json.Valid(line) {
			require.Equal(t, line, standard, "standard JSON is left as it is")
		}

		var d declaration
		if decode(line, &d) == nil {
			if caps, err := d.capabilities(); err == nil {
				require.GreaterOrEqual(t, caps.Ticks(1e9), 1)
				require.True(t, !caps.Pictures || caps.Viewport.Width > 0 && caps.Viewport.Height > 0)
			}
		}
		var p progress
		var obs adapter.Observation
		if decode(line, &p) == nil && p.sense(^adapter.Sense(0), &obs) == nil {
			requireWhole(t, obs.Map)
		}
		var basic basicRun
		var world adapter.World
		if decode(line, &basic.now) == nil && basic.readRender(&world) == nil {
			requireWhole(t, world.Map)
		}
	})
}

func requireWhole(t *testing.T, m *adapter.Map) {
	t.Helper()
	if m == nil {
		return
	}
	require.Positive(t, m.CellSize)
	require.Positive(t, m.Cols*m.Rows)
	require.True(t, m.Solid != nil || m.Tiles != nil)
	require.True(t, m.Solid == nil || len(m.Solid) == m.Cols*m.Rows)
	require.True(t, m.Tiles == nil || len(m.Tiles) == m.Rows)
	for _, row := range m.Tiles {
		require.Equal(t, m.Cols, utf8.RuneCountInString(row))
	}
}
