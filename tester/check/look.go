package check

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/playwitness/playwitness/internal/plain"
	"github.com/playwitness/playwitness/tester/check/internal/find"
	"github.com/playwitness/playwitness/tester/check/internal/judge"
)

const defaultMin = 3

func (s Look) run(ctx context.Context, r *runner) error {
	picture, err := r.look(ctx)
	if errors.Is(err, errors.ErrUnsupported) {
		return testFailure("this game gives no pictures").goOn()
	} else if err != nil {
		return err
	}
	look := judge.Look{Rubric: s.Rubric, Min: cmp.Or(s.Min, defaultMin), Strong: s.Strong, PNG: picture.PNG, Screen: strings.Join(r.text, " ")}
	judgements, err := r.judges.Score(ctx, look)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	mask := r.secrets.mask
	result := LookResult{Rubric: mask(s.Rubric), Min: look.Min, Score: look.Decide(judgements), Picture: picture.Path}
	for _, j := range judgements {
		result.Judgements = append(result.Judgements,
			Judgement{Model: j.Model, Answer: Answer(j.Answer), Score: j.Score, Issues: each(j.Issues, mask), Reply: mask(j.Reply)})
	}
	r.result.Looks = append(r.result.Looks, result)
	if f := r.judged(result, err); f != nil {
		f.picture = picture.Path
		return f.goOn()
	}
	return nil
}

// judged returns the look's failure, if it has one. If the judging ended early, cut says why.
func (r *runner) judged(l LookResult, cut error) *failure {
	answers := plain.List(each(l.Judgements, Judgement.said))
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
		return r.blameExpectation("it scored %d and needs %d: the judges said %s%s", l.Score, l.Min, answers, l.issues())
	case cut != nil && answers == "":
		return testFailure("no judge could be asked: %v", cut)
	case cut != nil:
		return testFailure("the judging stopped after %s%s: %v", answers, l.issues(), cut)
	}
	return testFailure("no score stands, since the answers were: %s%s. Make the rubric one that a picture can settle, or use a stronger model", answers, l.issues())
}

func (j Judgement) said() string {
	switch j.Answer {
	case AnswerScore:
		return strconv.Itoa(j.Score)
	case AnswerCannotTell:
		return "cannot tell"
	}
	return "unreadable (" + quote(j.Reply) + ")"
}

func (l LookResult) issues() string {
	var issues []string
	for _, j := range l.Judgements {
		issues = append(issues, each(j.Issues, find.Quote)...)
	}
	if len(issues) == 0 {
		return ""
	}
	return ", and saw " + some(distinct(issues), 5)
}
