package doc

import (
	"slices"
	"strings"
)

// Part returns a document of only the lines and sections with that key.
func (d Document) Part(key string) Document {
	var part Document
	d.rewrite(func(b Block) Block {
		line, _ := b.(Line)
		section, _ := b.(Section)
		if key != "" && (line.Key == key || section.Key == key) {
			part.Lead = append(part.Lead, b)
		}
		return b
	})
	return part
}

// WithoutPictures returns the document of a run whose pictures were pruned. It
// shows and links to none of them, and starts by saying so.
func (d Document) WithoutPictures() Document {
	d = d.rewrite(func(b Block) Block {
		line, ok := b.(Line)
		if !ok {
			return b
		}
		line.Details = line.detailsBesidePair()
		line.Pictures, line.Pair, line.Figure = nil, nil, Picture{}
		if line.Label == "" && line.Text == "" && line.Caveat == "" {
			return nil
		}
		return line
	})
	d.Film, d.Lead = nil, append([]Block{Line{Text: prunedNotice}}, d.Lead...)
	return d
}

// detailsBesidePair returns the details without those that give the path of one of
// the pair. Such a detail is for text, which cannot show the picture.
func (l Line) detailsBesidePair() []string {
	if l.Pair == nil {
		return l.Details
	}
	return slices.DeleteFunc(slices.Clone(l.Details), func(detail string) bool {
		leadsTo := func(p Picture) bool { return p.Path != "" && strings.HasSuffix(detail, p.Path) }
		return leadsTo(l.Pair.Before) || leadsTo(l.Pair.After)
	})
}

// rewrite returns a copy in which each block, however deep, is what change makes
// of it. A section has to stay a section, and any other block may become nil.
func (d Document) rewrite(change func(Block) Block) Document {
	d.Lead, d.Sections = rewrite(d.Lead, change), slices.Clone(d.Sections)
	for i, s := range d.Sections {
		d.Sections[i] = rewrite([]Block{s}, change)[0].(Section)
	}
	return d
}

func rewrite(blocks []Block, change func(Block) Block) []Block {
	var changed []Block
	for _, b := range blocks {
		if s, ok := b.(Section); ok {
			s.Blocks = rewrite(s.Blocks, change)
			b = s
		}
		if b = change(b); b != nil {
			changed = append(changed, b)
		}
	}
	return changed
}
