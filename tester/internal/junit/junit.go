// Package junit writes results as JUnit XML, which CI systems read.
package junit

import (
	"encoding/xml"
	"fmt"
	"math"
)

// Suite is a list of cases. [Suite.Add] keeps its counts and its time.
type Suite struct {
	Name      string  `xml:"name,attr"`
	Tests     int     `xml:"tests,attr"`
	Failures  int     `xml:"failures,attr"`
	Errors    int     `xml:"errors,attr"`
	Skipped   int     `xml:"skipped,attr"`
	Time      float64 `xml:"time,attr"`
	Timestamp string  `xml:"timestamp,attr"`
	Cases     []Case  `xml:"testcase"`
	Out       string  `xml:"system-out,omitempty"`
	Err       string  `xml:"system-err,omitempty"`
}

// Case is one test. It has passed unless one of its problems is set: a Failure is
// the game's, and an Error is the test's.
type Case struct {
	Name    string   `xml:"name,attr"`
	Class   string   `xml:"classname,attr"`
	Time    float64  `xml:"time,attr"`
	Failure *Problem `xml:"failure"`
	Error   *Problem `xml:"error"`
	Skipped *Problem `xml:"skipped"`
	Out     string   `xml:"system-out,omitempty"`
}

// Problem says why a case did not pass.
type Problem struct {
	Message string `xml:"message,attr,omitempty"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// Add appends a case, and counts it.
func (s *Suite) Add(c Case) {
	switch {
	case c.Failure != nil:
		s.Failures++
	case c.Error != nil:
		s.Errors++
	case c.Skipped != nil:
		s.Skipped++
	}
	s.Tests, s.Time, s.Cases = s.Tests+1, sum(s.Time, c.Time), append(s.Cases, c)
}

// sum adds seconds, to the millisecond.
func sum(a, b float64) float64 { return math.Round(1000*(a+b)) / 1000 }

// Encode returns the file that holds the suites.
func Encode(suites ...Suite) ([]byte, error) {
	file := struct {
		XMLName xml.Name `xml:"testsuites"`
		Time    float64  `xml:"time,attr"`
		Suites  []Suite  `xml:"testsuite"`
	}{Suites: suites}
	for _, s := range suites {
		file.Time = sum(file.Time, s.Time)
	}
	data, err := xml.MarshalIndent(file, "", "  ")
	if err != nil {
		return nil, err
	}
	return fmt.Appendf(nil, "%s%s\n", xml.Header, data), nil
}
