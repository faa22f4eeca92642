package filestore_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/playwitness/playwitness/store"
)

const memoryFile = "tester/memory.md"

func (p project) memory() string {
	memory, err := p.Memory(p.t.Context())
	require.NoError(p.t, err)
	return memory
}

// asSaved returns text as various editors save it.
func asSaved(t *testing.T, text string) map[string]string {
	t.Helper()
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	forms := map[string]string{"plain": text, "CRLF": crlf, "BOM": "\ufeff" + text}
	for name, order := range map[string]unicode.Endianness{"UTF-16LE": unicode.LittleEndian, "UTF-16BE": unicode.BigEndian} {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf)
		require.NoError(t, err)
		forms[name] = encoded
	}
	return forms
}

func TestMemoryReadsTheSameHoweverItWasSaved(t *testing.T) {
	const text = "# Café 🎮\n\nThe meter is fuel.\n"
	forms := asSaved(t, text)
	forms["CR"] = strings.ReplaceAll(text, "\n", "\r")
	for name, saved := range forms {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.write(memoryFile, saved)
			assert.Equal(t, text, p.memory())
			require.NoError(t, p.SetMemory(t.Context(), text, "next\n"))
			assert.Equal(t, "next\n", p.read(memoryFile))
		})
	}
}

func TestMemoryThatCannotBeReadIsNeverReplaced(t *testing.T) {
	for name, c := range map[string]struct{ saved, want string }{
		"Windows-1252":       {"Caf\xe9\n", "save it as UTF-8"},
		"UTF-16 with no BOM": {"H\x00i\x00", "save it as UTF-8"},
		"too large":          {strings.Repeat("x", 1<<20+1), "limit of 1024 KiB"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.write(memoryFile, c.saved)
			_, err := p.Memory(t.Context())
			require.ErrorContains(t, err, c.want)
			require.ErrorContains(t, err, "memory.md")
			require.ErrorContains(t, p.SetMemory(t.Context(), "", "next"), c.want)
			assert.Equal(t, c.saved, p.read(memoryFile))

			require.ErrorContains(t, newProject(t).SetMemory(t.Context(), "", c.saved), c.want, "nor is it written")
		})
	}
}

func TestMemoryAtItsEdges(t *testing.T) {
	for _, text := range []string{strings.Repeat("x", 1<<20), "a \ufffd that was really typed"} {
		p := newProject(t)
		require.NoError(t, p.SetMemory(t.Context(), "", text))
		assert.Equal(t, text, p.memory())
	}
}

func TestAFolderIsNotAnEmptyMemory(t *testing.T) {
	p := newProject(t)
	require.NoError(t, os.Mkdir(p.path(memoryFile), 0o777))
	_, err := p.Memory(t.Context())
	assert.ErrorContains(t, err, "not a regular file")
}

func TestAHandEditWins(t *testing.T) {
	p := newProject(t)
	p.write(memoryFile, "The meter is health.")
	old := p.memory()
	p.write(memoryFile, "The meter is fuel.")

	require.ErrorIs(t, p.SetMemory(t.Context(), old, "rewritten"), store.ErrConflict)
	assert.Equal(t, "The meter is fuel.", p.memory())
	assert.Equal(t, []string{".hearth/tester/.locks/memory", ".hearth/tester/memory.md"}, p.tree())
}

func TestAMisnamedMemoryIsUsed(t *testing.T) {
	for _, name := range []string{"tester/Memory.md", "tester/MEMORY.MD", "tester/memory.md.txt"} {
		p := newProject(t)
		p.write(name, "mine\n")
		assert.Equal(t, "mine\n", p.memory(), name)
		require.NoError(t, p.SetMemory(t.Context(), "mine\n", "next\n"))
		assert.Equal(t, "next\n", p.read(name))
	}
}
