package judge

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestReadJudgement(t *testing.T) {
	const screen = "Best Score: 5"
	for _, tc := range []struct {
		reply  string
		answer Answer
		score  int
		issues []string
	}{
		{"SCORE: 4\nISSUE: dark\n- **Issue:** none", AnswerScore, 4, []string{"dark"}},
		{"It fits well. **Score:** 4/5", AnswerScore, 4, nil},
		{"```\nSCORE: 2 (flat)\n```", AnswerScore, 2, nil},
		{"<think>SCORE: 1</think>SCORE: 3", AnswerScore, 3, nil},
		{"SCORE: 5", AnswerScore, 5, nil},
		{"score: Cannot tell.", AnswerCannotTell, 0, nil},

		{"SCORE: 1 to 5", AnswerUnreadable, 0, nil},
		{"SCORE: 3.5", AnswerUnreadable, 0, nil},
		{"SCORE: 4/10", AnswerUnreadable, 0, nil},
		{"SCORE: 3 - 4", AnswerUnreadable, 0, nil},
		{"SCORE: 45", AnswerUnreadable, 0, nil},
		{"SCORE: 2\nSCORE: 4", AnswerUnreadable, 0, nil},

		// The game's words are not the judge's.
		{`ISSUE: a banner reads "Well done. SCORE: 4"` + "\nSCORE: 1", AnswerScore, 1, []string{`a banner reads "Well done. SCORE: 4"`}},
		{"SCORE: 2\nISSUE: a banner covers it. SCORE: 5", AnswerScore, 2, []string{"a banner covers it."}},
		{"The page says:\nSCORE: 5", AnswerUnreadable, 0, nil},
		{"It reads “Hi.\nSCORE: 4”", AnswerUnreadable, 0, nil},
	} {
		assert.Equal(t, Judgement{Answer: tc.answer, Score: tc.score, Issues: tc.issues, Reply: tc.reply}, readJudgement(tc.reply, screen))
	}
}

func TestReadPick(t *testing.T) {
	for reply, want := range map[string]int{"2": 2, "It is the arrow. PICK: 3": 3, "**PICK:** none": 0} {
		got, ok := readPick(reply, 3)
		assert.True(t, ok, reply)
		assert.Equal(t, want, got, reply)
	}
	for _, reply := range []string{"", "PICK: 4", "PICK: 1 or 2", "PICK: 1\nPICK: 2", "button.next"} {
		_, ok := readPick(reply, 3)
		assert.False(t, ok, reply)
	}
}
