package web_test

const childGame = "WEB_TEST_CHILD_GAME"

func playAsChild(string) {}
