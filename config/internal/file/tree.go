package file

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

const (
	maxDepth  = 32
	maxTokens = 20_000
	maxKey    = 128
	// These bound the file with its aliases and variables written out.
	maxValues = 50_000
	maxText   = 4 * maxBytes
)

type kind int

const (
	null kind = iota
	scalar
	list
	mapping
)

// node is a YAML value with its aliases resolved. A scalar is its text as
// written, so that 007 and 1.10 reach a field as they are.
type node struct {
	kind    kind
	line    int
	text    string
	items   []*node
	entries []entry

	// These count the node and all that it holds.
	values, bytes, depth int
}

type entry struct{ key, value *node }

// get returns the value of a key, or nil if there is none or n is nil.
func (n *node) get(key string) *node {
	if n != nil {
		for _, e := range n.entries {
			if fold(e.key.text) == fold(key) && e.value.kind != null {
				return e.value
			}
		}
	}
	return nil
}

var separators = strings.NewReplacer("_", "", "-", "")

// fold makes testid, testId and test-id one key.
func fold(key string) string { return separators.Replace(strings.ToLower(key)) }

// blankLine matches the indentation that an editor leaves on an empty line,
// where the parser refuses a tab.
var blankLine = regexp.MustCompile(`(?m)^[ \t]+$`)

func (d *decoder) tree(data []byte) (*node, error) {
	// The parser counts a CRLF after a comment as two lines, and text copied
	// from a web page has no-break spaces for its indentation.
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(string(data))
	tokens := lexer.Tokenize(blankLine.ReplaceAllString(text, ""))
	lines := strings.Split(text, "\n")
	if err := cmp.Or(d.checkSize(tokens), d.checkText(tokens, lines)); err != nil {
		return nil, err
	}
	parsed, err := parser.Parse(tokens, 0)
	if err != nil {
		return nil, d.syntaxError(err, lines)
	}
	root, b := &node{line: 1}, builder{decoder: d, anchors: map[string]*node{}}
	for _, doc := range parsed.Docs {
		if _, directive := doc.Body.(*ast.DirectiveNode); doc.Body == nil || directive {
			continue
		}
		next, err := b.build(doc.Body)
		if err != nil {
			return nil, err
		}
		if root.kind != null {
			return nil, d.errorf(next, "a second YAML document starts here: remove the --- before it")
		}
		root = next
	}
	return root, nil
}

// checkSize comes before the parser, whose time and memory grow with the square
// of the depth and of the number of keys, and with the length of a key.
func (d *decoder) checkSize(tokens token.Tokens) error {
	if line := tooDeep(tokens); line > 0 {
		return d.errorf(&node{line: line}, "it is nested more than %d levels deep", maxDepth)
	}
	for i, t := range tokens {
		at := &node{line: t.Position.Line}
		switch {
		case i == maxTokens:
			return d.errorf(at, "the file has more than the limit of %d keys, values and marks: split it, and choose with --config", maxTokens)
		case t.Type == token.MappingKeyType:
			return d.errorf(at, "a key that starts with ? is not supported. If it is text, quote it")
		case t.NextType() == token.MappingValueType && len(t.Value) > maxKey:
			return d.errorf(at, "a key is longer than the limit of %d bytes. If it is text that holds a colon, quote it", maxKey)
		}
	}
	return nil
}

const backslash = `Inside double quotes, \ starts an escape: use single quotes, or write \\`

// checkText refuses text that was damaged on its way in. A check would look for
// it in the game, and blame the game for not showing it.
func (d *decoder) checkText(tokens token.Tokens, lines []string) error {
	const damaged = "\x00\ufffd"
	for _, t := range tokens {
		if t.Type == token.CommentType || !strings.ContainsAny(t.Value, damaged) {
			continue
		}
		at := &node{line: max(1, min(t.Position.Line, len(lines)))}
		switch line := strings.ToLower(lines[at.line-1]); {
		case t.Type != token.DoubleQuoteType || strings.ContainsAny(line, damaged):
			return d.errorf(at, "the text here is not UTF-8: save the file as UTF-8")
		case !strings.Contains(line, `\ufffd`):
			return d.errorf(at, "the text here has a wrong escape. %s", backslash)
		}
	}
	return nil
}

// tooDeep returns the first line nested far too deeply, or zero.
func tooDeep(tokens token.Tokens) int {
	brackets := 0
	var columns []int
	for i, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(0, brackets-1)
		case token.SequenceEntryType, token.MappingValueType:
			if brackets > 0 {
				continue
			}
			column := t.Position.Column
			if t.Type == token.MappingValueType && i > 0 {
				column = tokens[i-1].Position.Column
			}
			outer, _ := slices.BinarySearch(columns, column)
			columns = append(columns[:outer], column)
		}
		if brackets+len(columns) > 2*maxDepth {
			return t.Position.Line
		}
	}
	return 0
}

func (d *decoder) syntaxError(err error, lines []string) error {
	bad, ok := errors.AsType[yaml.Error](err)
	if !ok || bad.GetToken() == nil {
		return &Error{Path: d.path, Text: "it is not valid YAML: " + err.Error()}
	}
	at := &node{line: max(1, min(bad.GetToken().Position.Line, len(lines)))}
	fix := "Check the indentation and the brackets, and quote text that holds : , { } or #"
	switch line := lines[at.line-1]; {
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		fix = "Indent with spaces, not tabs"
	case strings.HasPrefix(line, "```"):
		fix = "Remove the lines of ```, which belong to the page that this was copied from"
	case strings.Contains(bad.GetMessage(), "escape"):
		fix = backslash
	case strings.Contains(bad.GetMessage(), "already defined"):
		fix = "Keep one of the two"
	case strings.Contains(line, "${"):
		fix = `Inside { } or [ ], quote text that holds a variable, as in "${theme}"`
	}
	return d.errorf(at, "it is not valid YAML (%s). %s", bad.GetMessage(), fix)
}

// builder turns the parser's tree into nodes.
type builder struct {
	*decoder
	anchors map[string]*node
}

func (b builder) build(from ast.Node) (*node, error) {
	n := &node{line: from.GetToken().Position.Line, values: 1}
	var err error
	switch from := from.(type) {
	case *ast.NullNode:
	case *ast.AnchorNode:
		n, err = b.build(from.Value)
		b.anchors[from.Name.GetToken().Value] = n
	case *ast.AliasNode:
		name := from.Value.GetToken().Value
		if b.anchors[name] == nil {
			return nil, b.errorf(n, "the alias *%s has no anchor &%[1]s before it. If it is text, quote it", name)
		}
		n = b.anchors[name]
	case *ast.TagNode:
		if from.Start.Value != "!!str" {
			return nil, b.errorf(n, "%s is a YAML tag, which has no meaning here. If it is text, quote it", from.Start.Value)
		}
		return b.build(from.Value)
	case *ast.LiteralNode:
		n.kind, n.text = scalar, strings.TrimRight(from.Value.Value, "\n")
	case *ast.SequenceNode:
		err = b.fillList(n, from.Values)
	case *ast.MappingNode:
		err = b.fillMapping(n, from.Values)
	case *ast.MappingValueNode:
		err = b.fillMapping(n, []*ast.MappingValueNode{from})
	case ast.ScalarNode:
		n.kind, n.text = scalar, from.GetToken().Value
	default:
		err = b.errorf(n, "this kind of YAML is not supported: write plain keys, lists and text")
	}
	return n, err
}

// child builds a value that n holds, within the limits.
func (b builder) child(n *node, from ast.Node) (*node, error) {
	c, err := b.build(from)
	if err != nil {
		return nil, err
	}
	n.values, n.bytes, n.depth = n.values+c.values, n.bytes+c.bytes+len(c.text), max(n.depth, c.depth+1)
	if n.values > maxValues || n.bytes > maxText {
		return nil, b.errorf(n, "with its aliases written out, it is above the limit of %d keys and values, or of %d KiB of text", maxValues, maxText>>10)
	}
	if n.depth > maxDepth {
		return nil, b.errorf(n, "it is nested more than %d levels deep", maxDepth)
	}
	return c, nil
}

func (b builder) fillList(n *node, values []ast.Node) error {
	n.kind = list
	for _, value := range values {
		item, err := b.child(n, value)
		if err != nil {
			return err
		}
		if item.kind != null {
			n.items = append(n.items, item)
		}
	}
	return nil
}

func (b builder) fillMapping(n *node, pairs []*ast.MappingValueNode) error {
	n.kind = mapping
	var merged []entry
	have := map[string]bool{}
	for _, pair := range pairs {
		key, err := b.child(n, pair.Key)
		if err != nil {
			return err
		}
		value, err := b.child(n, pair.Value)
		if err != nil {
			return err
		}
		if !pair.Key.IsMergeKey() {
			n.entries, have[key.text] = append(n.entries, entry{key, value}), true
			continue
		}
		for _, source := range append([]*node{value}, value.items...) {
			if source.kind <= scalar {
				return b.errorf(key, "<< takes the alias of something with keys")
			}
			merged = append(merged, source.entries...)
		}
	}
	for _, e := range merged {
		if !have[e.key.text] {
			n.entries, have[e.key.text] = append(n.entries, e), true
		}
	}
	return nil
}

func (d *decoder) errorf(n *node, format string, args ...any) error {
	return &Error{Path: d.path, Line: n.line, Text: fmt.Sprintf(format, args...)}
}
