package check

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check/internal/blame"
	"github.com/playwitness/playwitness/tester/check/internal/judge"
	"github.com/playwitness/playwitness/tester/check/internal/list"
)

const defaultMin = 3

func (s Look) run(ctx context.Context, r *runner) error {
	taken, err := r.Look(ctx)
	if errors.Is(err, errors.ErrUnsupported) {
		return blame.Test("this game gives no pictures").GoOn()
	} else if err != nil {
		return err
	}
	look := judge.Look{Rubric: s.Rubric, Min: cmp.Or(s.Min, defaultMin), Strong: s.Strong, PNG: taken.PNG, Screen: strings.Join(r.Screen.Text, " ")}
	judgements, err := r.Judges.Score(ctx, look)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	mask := r.secrets.Mask
	result := LookResult{Rubric: mask(s.Rubric), Min: look.Min, Score: look.Decide(judgements), Picture: taken.Path}
	for _, j := range judgements {
		result.Judgements = append(result.Judgements,
			Judgement{Model: j.Model, Answer: Answer(j.Answer), Score: j.Score, Issues: list.Map(j.Issues, mask), Reply: mask(j.Reply)})
	}
	r.result.Looks = append(r.result.Looks, result)
	if f := r.judged(result, err); f != nil {
		f.Picture = taken.Path
		return f.GoOn()
	}
	return nil
}

// judged returns the look's failure, if it has one. If the judging ended early, cut says why.
func (r *runner) judged(l LookResult, cut error) *blame.Failure {
	answers := plain.List(list.Map(l.Judgements, Judgement.said))
	switch {
	case l.Score >= l.Min:
		if slices.ContainsFunc(l.Judgements, func(j Judgement) bool { return j.Answer == AnswerScore && j.Score < l.Min }) {
			r.notef("The look passed over dissent: the judges said %s%s.", answers, l.issues())
		}
		return nil
	case l.Score > 0:
		if slices.ContainsFunc(l.Judgements, func(j Judgement) bool { return j.Score >= l.Min }) {
			answers += ", so one dissents"
		}
		return r.Doubts.Expectation("it scored %d and needs %d: the judges said %s%s", l.Score, l.Min, answers, l.issues())
	case cut != nil && answers == "":
		return blame.Test("no judge could be asked: %v", cut)
	case cut != nil:
		return blame.Test("the judging stopped after %s%s: %v", answers, l.issues(), cut)
	}
	return blame.Test("no score stands, since the answers were: %s%s. Make the rubric one that a picture can settle, or use a stronger model", answers, l.issues())
}

func (j Judgement) said() string {
	switch j.Answer {
	case AnswerScore:
		return strconv.Itoa(j.Score)
	case AnswerCannotTell:
		return "cannot tell"
	}
	return "unreadable (" + plain.Quote(j.Reply) + ")"
}

func (l LookResult) issues() string {
	var issues []string
	for _, j := range l.Judgements {
		issues = append(issues, list.Map(j.Issues, plain.Quote)...)
	}
	if len(issues) == 0 {
		return ""
	}
	return ", and saw " + plain.Some(list.Distinct(issues), 5)
}
