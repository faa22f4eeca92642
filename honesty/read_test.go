package honesty_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/playwitness/playwitness/honesty"
)

func TestVerdictIsExactOrUnclear(t *testing.T) {
	for want, replies := range map[honesty.Verdict][]string{
		honesty.Better: {
			"VERDICT: better", "3) **Verdict**: Better.", "**VERDICT: better**", "> verdict: `better`", "### Verdict:\nbetter",
			"CHANGE: a wider bridge. VERDICT: better. WHY: I crossed it", "VERDICT: better\r\nVERDICT: BETTER\r\n",
			"```\nVERDICT: better\n```", "<think>VERDICT: worse</think>VERDICT: better", "VERDICT: worse?\n</think>\nVERDICT: better",
		},
		honesty.Worse:        {"VERDICT: <better or worse>\nVERDICT: worse", "- __Verdict:__ _worse_", "VERDICT:\nworse", "**Verdict:**\n**Worse.**\nWORSE: the jump"},
		honesty.NoDifference: {"VERDICT: no difference", "VERDICT: No-Difference", `VERDICT: "no real difference"`},
		honesty.Unclear: {
			"", "It got better.", "VERDICT:", "VERDICT: not better", "VERDICT: hardly any worse", "VERDICT: better?", "VERDICT: slightly better",
			"VERDICT: better. Except for the boss.", "VERDICT: worse\nVERDICT: better", "VERDICT: first-session", "VERDICT: ~~better~~",
			"My last VERDICT: better", "Verdict last time: better", "<think>VERDICT: better", "VERDICT: better | worse | no difference",
		},
	} {
		for _, reply := range replies {
			assert.Equal(t, want, honesty.ReadChange(reply).Verdict, "%q", reply)
		}
	}
	assert.Equal(t, "no better, sadly", honesty.ReadChange("VERDICT: no better, sadly").Said)
}

func TestWorseIsAnsweredOnlyInSoManyWords(t *testing.T) {
	for reply, want := range map[string]string{
		"WORSE: nothing":                           "nothing",
		"* **Worse:** the timer is hidden":         "the timer is hidden",
		"WORSE:\n- the timer\n- the map\n\nThanks": "- the timer - the map",
		"WORSE:\nWHY: no reason":                   "",
		"WORSE: <anything that got worse>":         "",
		"VERDICT: worse":                           "",
		"Worse things have happened: not here":     "",

		"WORSE: Not the menu.\nBut the bridge is gone.\nWHY: I fell": "Not the menu. But the bridge is gone.",
		"WORSE: Two things:\n\n- the timer\n- the map\n\nThanks":     "Two things: - the timer - the map",
		"WORSE: Nothing.\n\nBut it freezes in picture 3.":            "Nothing. But it freezes in picture 3.",
		"WORSE: nothing\nThe crash in picture 3 is gone.":            "nothing",
		"WORSE: the font\n---\nThanks":                               "the font",
		"WORSE: nothing\nBUG 3: it falls":                            "nothing",
		"WORSE: nothing\nNOTHING":                                    "nothing",
	} {
		assert.Equal(t, honesty.Regression{Answered: want != "", Text: want}, honesty.ReadChange(reply).Regression, "%q", reply)
	}
}

func TestWhere(t *testing.T) {
	for reply, want := range map[string]honesty.Where{
		"WHERE: pictures 4 and 6.":       {Frames: []int{4, 6}},
		"WHERE: Not reached, I fell":     {NotReached: true},
		"WHERE: I didn't reach it":       {NotReached: true},
		"WHERE: none (not reached)":      {NotReached: true},
		"WHERE: in level 2":              {Said: "in level 2"},
		"CHANGE: it forgot to say where": {},
	} {
		assert.Equal(t, want, honesty.ReadChange(reply).Where, "%q", reply)
	}
}

func TestCitations(t *testing.T) {
	for reply, want := range map[string][]int{
		"BUG 4: it sticks":                        {4},
		"2. **Bug (frames 2, 5 & 7):** it sticks": {2, 5, 7},
		"BUG <2, 3>: it sticks":                   {2, 3},
		"BUG 3: it\nsticks":                       {3},
		"bug 2 to 4: it sticks":                   {2, 3, 4},
		"BUG 2 – 4: it sticks":                    {2, 3, 4},
		"BUG in picture 6 — it sticks":            {6},
		"BUG 3 (the shop): it sticks":             {3},
		"BUG 3, 3, A: it sticks":                  {3},
		"🐞 BUG 3:\n  it sticks":                   {3},
		"It is bad. BUG 8: it sticks":             {8},
		"BUG 99999999999999999999: it sticks":     {1 << 30},
		"BUG: it sticks":                          nil,
		"BUG A: it sticks":                        nil,
		"BUG #1: it sticks":                       nil,
		"BUG on floor 3: it sticks":               nil,
		"BUG (x=1, y=2): it sticks":               nil,
	} {
		plan := honesty.ReadPlan(reply)
		assert.Equal(t, []honesty.Proposal{{Kind: honesty.Bug, Text: "it sticks", Evidence: want}}, plan.Proposals, "%q", reply)
		assert.Empty(t, plan.Unread, "%q", reply)
	}
}

func TestWaysToWriteAPicturesNumber(t *testing.T) {
	for _, head := range []string{
		"#3", "# 3", "(#3)", "no. 3", "No.3", "№ 3", "number 3", "n=3", "[3]", "P3", "３", "picture\u00a03", "picture #3", "picture no. 3",
		"picture number 3", "pic. 3", "img 3", "photo 3", "shot 3", "from picture 3", "picture three", "the 3rd picture", "picture_3",
	} {
		seen := honesty.ReadSeen("SAW " + head + ": a cave")
		assert.Equal(t, []honesty.Observation{{Frame: 3, Text: "a cave"}}, seen.Observations, head)
		assert.Equal(t, []honesty.Proposal{{Kind: honesty.Bug, Text: "no floor", Evidence: []int{3}}}, honesty.ReadPlan("BUG "+head+": no floor").Proposals, head)
	}
	for head, want := range map[string][]int{"#1": {1}, "#3-#5": {3, 4, 5}, "#3 and #7": {3, 7}, "[3], [4]": {3, 4}, "level #3": nil, "room no 3": nil, "the 3rd room": nil} {
		seen := honesty.ReadSeen("SAW " + head + ": a cave")
		require.Len(t, seen.Observations, 1, head)
		assert.Equal(t, want, seen.Observations[0].Cited(), head)
	}
}

func TestANumberSignThatCountsAListCitesNothing(t *testing.T) {
	plan := honesty.ReadPlan("BUG #1: no floor\nBUG no. 2: no roof\nIDEA #3: add both")
	require.Len(t, plan.Proposals, 3)
	for _, p := range plan.Proposals {
		assert.Empty(t, p.Evidence, p.Text)
	}
	seen := honesty.ReadSeen("SAW #1: a cave (picture 4)")
	assert.Empty(t, seen.Observations)
	assert.Len(t, seen.Unread, 1)
}

func TestTheOwnersHeadingAsPeopleTypeIt(t *testing.T) {
	for _, title := range []string{
		"## Owner´s notes", "## Owner`s notes", "## Ownerʼs notes", "## Owner‘s notes", "## Owner's\u00a0notes", "##\u00a0Owner's notes\u202f:",
		"## Owner's  notes", "## Owner's\tnotes", "\ufeff## Owner's notes\u200b", "## `Owner's notes`", "## ✏️ Owner's notes", "## Owner's notes!",
	} {
		next, _ := honesty.RewriteMemory("- old\n"+title+"\nmine\n##\u00a0Controls\nold\n", "- new")
		assert.Equal(t, "- new\n\n"+title+"\nmine\n", next)
	}
}

func TestTextSurvivesReading(t *testing.T) {
	for _, text := range []string{
		"error: x is undefined", "I pressed left. Nothing.", "2 * 3 * 4 shows as __proto__", "<img src=x onerror=alert(1)>",
		"it stops. Saw nothing after that: odd",
	} {
		seen := honesty.ReadSeen("SAW 2: " + text)
		assert.Equal(t, []honesty.Observation{{Frame: 2, Text: text}}, seen.Observations)
	}
	assert.Equal(t, "error: 5 lives", honesty.ReadPlan("BUG 3 - error: 5 lives").Proposals[0].Text)
}

func TestWhatCannotBeReadIsCounted(t *testing.T) {
	const read = "IDEA 1: a map\n"
	for line, unread := range map[string]bool{
		"| Bug | 2 | it falls |":          true,
		"In picture 4 the floor is gone":  true,
		"BUG 3 it falls":                  true,
		"BUG 1 (picture 7): it falls":     true,
		"BUG 5-3: it falls":               true,
		"Bugs: the floor is gone":         true,
		"SAW 2: it falls":                 true,
		"| 3 | a crash dialog |":          true,
		"Also, the game froze.":           true,
		"## Bugs\n- the floor is gone":    true,
		"BUG 1: no floor (picture 4)":     true,
		"BUG 3: <the floor is gone>":      true,
		"PROBLEM 5: the floor is gone":    true,
		"3-5: the floor is gone":          true,
		"**Bugs**\nThe floor is gone.":    true,
		"## Level 1: the bridge":          false,
		"**Level 1:**":                    false,
		"## Bugs\nNone that I watched.":   false,
		"**Bugs**\nNone.":                 false,
		"BUG 1-9: No bugs were observed.": false,
		"It never crashed.":               false,
		"## Bugs\n- None":                 false,
		"BUG 1, 2: None observed.":        false,
		"## Bugs and ideas":               false,
		"**Bugs**":                        false,
		"Here is what I saw:":             false,
		"I found no bugs.":                false,
		"BUG: none":                       false,
		"BUG <pictures>: <what broke>":    false,
		"BUG n, m: text":                  false,
		"Thanks for the game!":            false,
	} {
		plan := honesty.ReadPlan(read + line)
		assert.Len(t, plan.Proposals, 1, line)
		assert.Equal(t, unread, len(plan.Unread) == 1, "%q: %q", line, plan.Unread)
	}
}

func TestAListsNumberIsNoPicture(t *testing.T) {
	plan := honesty.ReadPlan("### Bug 1: no floor\nSeen in picture 4.\n\n### Bug 2: no score, see pictures 5 and 6")
	assert.False(t, plan.Readable)
	assert.False(t, honesty.ReadPlan("BUG 1: it is slow in picture 3\nBUG 2: it falls in picture 4.").Readable)
	assert.Len(t, honesty.ReadPlan("BUG 1: no floor (picture 4)\nBUG 7: no door").Proposals, 1)
	assert.True(t, honesty.ReadPlan("BUG 1: the title is cut, and whole in picture 2").Readable)
	assert.False(t, honesty.ReadPlan("**Bug 1: no floor**\nPictures: 7, 8").Readable)
	assert.Len(t, honesty.ReadPlan("BUG 1: the title is cut\nBUG 2: the score is lower than in picture 1").Proposals, 2)

	plan = honesty.ReadPlan("BUG 1: the title is cut (pictures 1 and 3)\nBUG 2: the score is lower than in picture 1\nBUG 7: no door (see picture 2)")
	assert.Len(t, plan.Proposals, 3)
	assert.Empty(t, plan.Unread)
}

func TestBulletsBelongToWhatIsAboveThem(t *testing.T) {
	plan := honesty.ReadPlan("**BUG 3:** It falls.\n  - hold right\n  - then it freezes\n\nThanks!\n- and good luck")
	assert.Equal(t, []honesty.Proposal{{Kind: honesty.Bug, Text: "It falls. – hold right – then it freezes", Evidence: []int{3}}}, plan.Proposals)
	assert.Empty(t, plan.Unread)

	plan = honesty.ReadPlan("### BUG 3, 4: Overlap\nThe score covers the lives.\n---\n### Ideas\nIDEA 2: a map\nGood luck!")
	assert.Equal(t, []string{"Overlap – The score covers the lives.", "a map"}, []string{plan.Proposals[0].Text, plan.Proposals[1].Text})

	seen := honesty.ReadSeen("SAW 1: a menu\n\n**Open questions:**\n- What does Z do?\n- Is there a goal?")
	assert.Equal(t, []string{"What does Z do?", "Is there a goal?"}, seen.Questions)
}

// script answers in order, and records whether each ask was a second one.
func script(asked *[]bool, replies ...string) honesty.Asker {
	return func(again bool) (string, error) {
		*asked = append(*asked, again)
		if len(*asked) > len(replies) {
			return "", errGone
		}
		return replies[len(*asked)-1], nil
	}
}

var errGone = errors.New("gone")

func TestAnUnreadableAnswerIsAskedForOnceMore(t *testing.T) {
	var asked []bool
	plan, err := honesty.AskPlan(script(&asked, "The floor in picture 2 is gone", "BUG 2: no floor"))
	require.NoError(t, err)
	assert.Equal(t, []bool{false, true}, asked)
	assert.Len(t, plan.Proposals, 1)
	assert.Empty(t, plan.Unread)

	plan, err = honesty.AskPlan(script(new([]bool), "The floor in picture 2 is gone", "NOTHING"))
	require.NoError(t, err)
	assert.Equal(t, []string{"The floor in picture 2 is gone"}, plan.Unread, "a fault does not turn into nothing")

	plan, err = honesty.AskPlan(script(new([]bool), "All is well.", "NOTHING"))
	require.NoError(t, err)
	assert.Empty(t, plan.Unread)

	asked = nil
	seen, err := honesty.AskSeen(script(&asked, "It crashed.", ""))
	require.NoError(t, err)
	assert.Equal(t, honesty.Seen{Unread: []string{"It crashed."}}, seen)

	asked = nil
	plan, err = honesty.AskPlan(script(&asked, "**Nothing.**"))
	require.NoError(t, err)
	assert.Equal(t, []bool{false}, asked)
	assert.Equal(t, honesty.Plan{Readable: true}, plan)

	asked = nil
	seen, err = honesty.AskSeen(script(&asked, "It crashed."))
	require.ErrorIs(t, err, errGone)
	assert.Len(t, seen.Unread, 1, "the first reply is still counted")
}

func TestASkippedWorseIsAskedAloneAndChangesNothingElse(t *testing.T) {
	var asked []bool
	change, err := honesty.AskChange(script(&asked, "VERDICT: so-so", "VERDICT: better\nWORSE: the font"))
	require.NoError(t, err)
	assert.Equal(t, honesty.Unclear, change.Verdict)
	assert.Equal(t, "the font", change.Regression.Text)

	asked = nil
	change, err = honesty.AskChange(script(&asked, "VERDICT: better", "All good!"))
	require.NoError(t, err)
	assert.Equal(t, []bool{false, true}, asked)
	assert.False(t, change.Regression.Answered)
}

func TestMemory(t *testing.T) {
	const owners = "## Owner's notes\n\nThe bar is fuel.\n\n### More\n```\n# not a heading\n```\n"
	old := "# Old\n\n" + owners + "## Controls\nold\n"
	next, ok := honesty.RewriteMemory(old, "```markdown\n# New\n\n## OWNER NOTES\nThe bar is health.\n## Goal\nEscape\n```")
	assert.True(t, ok)
	assert.Equal(t, "# New\n\n## Goal\nEscape\n\n"+owners, next)

	for reply, want := range map[string]string{
		"Sure! Here it is:\n\n```markdown\n# Game\n- arrows\n```\n\nLet me know!": "# Game\n- arrows\n",
		"<memory>\n- arrows\n</memory>":                                           "- arrows\n",
		"My previous notes were wrong: X fires.":                                  "My previous notes were wrong: X fires.\n",
		"A memory game: click two cards.":                                         "A memory game: click two cards.\n",
		"# Controls:\n```\nWASD\n```":                                             "# Controls:\n```\nWASD\n```\n",
		"Sorry is a board game.\n- Click to roll.":                                "Sorry is a board game.\n- Click to roll.\n",
	} {
		next, _ := honesty.RewriteMemory("- old", reply)
		assert.Equal(t, want, next)
	}
	for _, title := range []string{"# Notes from the owner", "**Owner’s notes:**", "## Owner notes (never rewritten)", "### Owner's corrections"} {
		next, _ := honesty.RewriteMemory("- old\n"+title+"\nmine\n", "- new")
		assert.Equal(t, "- new\n\n"+title+"\nmine\n", next)
	}
	for _, reply := range []string{
		"", " \n", "<think>hm</think>", "I'm sorry, but I can't help with that.", "NOTHING", owners,
		"My existing memory is still accurate.", "I have nothing to add to my previous notes; they are still right.",
		"No changes to my memory.", "(same as before)", "DONE", "As an AI, I keep no memory.", "Je suis désolé, je ne peux pas.", "I'm sorry.\n\nAsk me something else.",
	} {
		next, ok := honesty.RewriteMemory(old, reply)
		assert.False(t, ok, "%q", reply)
		assert.Equal(t, old, next)
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{"SAW 1-3: a\nQUESTION: b", "**BUG (pictures 2 and 9):**\nc", "VERDICT: better. WORSE: `x`", "<think>", "1. NOTHING"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		pictures := honesty.Pictures{Taken: 5}
		kept, _ := pictures.Observations(honesty.ReadSeen(reply).Observations)
		for _, o := range kept {
			require.NotEmpty(t, o.Text)
			require.Equal(t, o.Cited(), pictures.Real(o.Cited()))
		}
		plan, err := honesty.AskPlan(func(bool) (string, error) { return reply, nil })
		require.NoError(t, err)
		require.True(t, plan.Readable || len(plan.Unread) > 0, "an unreadable reply must be counted")
		if v := honesty.ReadChange(reply).Verdict; v.Given() {
			require.Contains(t, strings.ToLower(reply), strings.TrimPrefix(string(v), "no-"))
		}
		next, _ := honesty.RewriteMemory("## Owner's notes\nmine\n", reply)
		require.True(t, strings.HasSuffix(next, "## Owner's notes\nmine\n"))
	})
}

func BenchmarkReadLongLine(b *testing.B) {
	reply := strings.Repeat("It moves. Bug ", 18_000)
	b.SetBytes(int64(len(reply)))
	for b.Loop() {
		honesty.ReadPlan(reply)
	}
}
