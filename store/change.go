package store

import (
	"context"
	"time"
)

// ChangeKind says where the description of a change came from.
type ChangeKind string

// The kinds of change.
const (
	ChangeStated  ChangeKind = "stated"  // the owner described it for this session
	ChangeCommand ChangeKind = "command" // a command in the project's journal
	ChangeChat    ChangeKind = "chat"    // something the owner asked for in a conversation
	ChangeCommit  ChangeKind = "commit"  // a commit's subject
)

// Change describes, in words and never as a diff, one thing that was changed.
type Change struct {
	Kind ChangeKind `json:"kind"`
	Text string     `json:"text"`
}

// ChangeSource returns what a project recorded after since, oldest first.
// Beside an error it returns whatever it could read.
type ChangeSource func(ctx context.Context, since time.Time) ([]Change, error)
