package agentcli

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
)

var versionNumber = regexp.MustCompile(`\b(\d{1,9})\.(\d{1,9})\.(\d{1,9})\b`)

// VersionWarning returns a warning if the program is older than [Spec.Least].
// That is no error, since an older one may well work. A program that does not
// tell its version gets no warning.
func (p *Program) VersionWarning(ctx context.Context) string {
	out, err := p.Output(ctx, "--version")
	found := versionNumber.Find(out)
	if err != nil || found == nil || slices.Compare(parseVersion(string(found)), parseVersion(p.spec.Least)) >= 0 {
		return ""
	}
	return fmt.Sprintf("%s %s is older than %s, the oldest that Playwitness is tested with, so it may fail or keep its tools on. Update it with `npm install -g %s`",
		p.spec.Name, found, p.spec.Least, p.spec.Package)
}

func parseVersion(version string) []int {
	var numbers []int
	for _, digits := range versionNumber.FindStringSubmatch(version)[1:] {
		n, _ := strconv.Atoi(digits) // nine digits always fit
		numbers = append(numbers, n)
	}
	return numbers
}
