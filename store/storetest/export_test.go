package storetest

// RuleNames lets the tests insist on a broken store for every rule.
func RuleNames() []string {
	var names []string
	for _, r := range rules() {
		names = append(names, r.name)
	}
	return names
}
