// Package backend is the port between Playwitness and whoever looks at the
// pictures: a model, the built-in scout, or an agent that calls in.
//
// A [ModelBackend] starts conversations, and a [Conversation] answers one
// [Message] at a time. Whatever is not a whole answer is an [*Error], never a
// [Reply].
//
// The interfaces never gain methods. The structs gain fields and the enums
// gain values, so write keyed literals. Package backendtest checks an
// implementation.
package backend

import "context"

// ModelBackend starts conversations. Start may be called concurrently.
type ModelBackend interface {
	// Start begins a conversation that shares nothing with any other, and
	// makes no paid call. The context bounds the call, not the conversation.
	Start(ctx context.Context, opts StartOptions) (Conversation, error)
}

// Conversation is one exchange, which remembers what was said in it. The
// caller makes one call at a time.
type Conversation interface {
	// Player says who answers.
	Player() Player

	// Ask sends a message and waits for the whole reply, or until the context
	// ends. Beside an error, the reply has no text but may have usage. After
	// an error whose kind is [ErrorKind.Unanswered] the conversation goes on;
	// after any other, only Close is called.
	Ask(ctx context.Context, m Message) (Reply, error)

	// Close frees what the conversation holds. Closing again does nothing.
	Close() error
}

// StartOptions configures a conversation. The zero value works.
type StartOptions struct {
	// System holds the standing instructions.
	System string
}

// PlayerKind says what sort of thing answers.
type PlayerKind string

// The kinds of player.
const (
	PlayerModel  PlayerKind = "model"  // a model that sees only what it is sent
	PlayerScout  PlayerKind = "scout"  // a program, which measures and has no opinion
	PlayerCaller PlayerKind = "caller" // an agent with a context of its own
)

// Player says who answers in a conversation.
type Player struct {
	Kind PlayerKind
	// Name is the model's name, or the caller's.
	Name string
	// Backend is how it is reached, such as "anthropic".
	Backend string
}

// MessageKind says what a [Message] asks for.
type MessageKind string

// The kinds of message.
const (
	AskTurn   MessageKind = "turn"   // what to play next
	AskSaw    MessageKind = "saw"    // what was seen
	AskChange MessageKind = "change" // whether the change helped
	AskWorse  MessageKind = "worse"  // whether anything got worse, on its own
	AskPlan   MessageKind = "plan"   // what is worth changing
	AskMemory MessageKind = "memory" // what to remember
	AskJudge  MessageKind = "judge"  // a score for a picture against a rubric
	AskPick   MessageKind = "pick"   // one of a numbered list of elements
	AskAdvice MessageKind = "advice" // an experiment for bots, or a ranking of findings
)

// Message is one thing asked. A model gets Pictures and then Text. The other
// fields say the same as data, for a player that reads no English. The
// conversation may keep the message, and nobody modifies it.
type Message struct {
	Kind     MessageKind
	Text     string
	Pictures []Picture
	// Turn is set when Kind is AskTurn.
	Turn *Turn
}

// Picture is a PNG with the label by which the text refers to it.
type Picture struct {
	Label string
	PNG   []byte
	// Extra is set for a picture that goes first when a conversation has no room
	// for them all, such as one from the middle of a turn.
	Extra bool
}

// Turn is a turn of play, as data.
type Turn struct {
	// Picture is the number of the picture on screen. If it is identical to
	// the one before, the message does not carry it. Zero means that no
	// picture could be taken this turn.
	Picture int
	// Left counts the turns left, this one included.
	Left int
	// Inputs are the names that TAP and HOLD take, besides keys.
	Inputs []string
	// Keyboard and Pointer say whether keys and clicks can arrive.
	Keyboard, Pointer bool
	// Undelivered names what was asked for last turn and did not arrive.
	Undelivered []string
}

// Reply is a whole answer.
type Reply struct {
	Text  string
	Usage Usage
	// Warnings are things about this call that the owner should know.
	Warnings []string
}

// Usage counts tokens. No token is counted in two fields.
type Usage struct {
	// Input counts prompt tokens that were not read from a cache.
	Input int `json:"input"`
	// Cached counts prompt tokens that were read from a cache.
	Cached int `json:"cached"`
	Output int `json:"output"`
}

// Add returns the sum of two usages.
func (u Usage) Add(v Usage) Usage {
	return Usage{Input: u.Input + v.Input, Cached: u.Cached + v.Cached, Output: u.Output + v.Output}
}

// Total counts all the tokens.
func (u Usage) Total() int { return u.Input + u.Cached + u.Output }
