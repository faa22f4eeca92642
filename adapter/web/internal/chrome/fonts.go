package chrome

import (
	"cmp"
	"maps"
	"slices"

	"github.com/chromedp/cdproto/page"
)

// defaultFonts returns the fonts that desktop Chrome uses on a system for
// generic names such as "serif". The headless shell has no such settings.
func defaultFonts(goos string) page.SetFontFamiliesParams {
	byScript := linuxFonts()
	switch goos {
	case "darwin":
		byScript = macFonts()
	case "windows":
		byScript = windowsFonts()
	}
	fonts := page.SetFontFamiliesParams{FontFamilies: byScript[anyScript]}
	delete(byScript, anyScript)
	for _, script := range slices.Sorted(maps.Keys(byScript)) {
		fonts.ForScripts = append(fonts.ForScripts, &page.ScriptFontFamilies{Script: script, FontFamilies: byScript[script]})
	}
	return fonts
}

const anyScript = ""

func linuxFonts() map[string]*page.FontFamilies {
	return map[string]*page.FontFamilies{
		anyScript: {Standard: "Times New Roman", Fixed: "Monospace", Serif: "Times New Roman", SansSerif: "Arial", Cursive: "Comic Sans MS", Fantasy: "Impact"},
	}
}

// A name that starts with a comma is a list, of which the first installed font is used.
func macFonts() map[string]*page.FontFamilies {
	return map[string]*page.FontFamilies{
		anyScript: {Standard: "Times", Fixed: "Courier", Serif: "Times", SansSerif: "Helvetica", Cursive: "Apple Chancery", Fantasy: "Papyrus"},
		"jpan":    {Standard: "Hiragino Kaku Gothic ProN", Fixed: "Osaka-Mono", Serif: "Hiragino Mincho ProN", SansSerif: "Hiragino Kaku Gothic ProN"},
		"hang":    {Standard: "Apple SD Gothic Neo", Serif: "AppleMyungjo", SansSerif: "Apple SD Gothic Neo"},
		"hans":    {Standard: ",PingFang SC,STHeiti", Serif: "Songti SC", SansSerif: ",PingFang SC,STHeiti", Cursive: "Kaiti SC"},
		"hant":    {Standard: ",PingFang TC,Heiti TC", Serif: "Songti TC", SansSerif: ",PingFang TC,Heiti TC", Cursive: "Kaiti TC"},
	}
}

func windowsFonts() map[string]*page.FontFamilies {
	return map[string]*page.FontFamilies{
		anyScript: {Standard: "Times New Roman", Fixed: "Consolas", Serif: "Times New Roman", SansSerif: "Arial", Cursive: "Comic Sans MS", Fantasy: "Impact"},
		"cyrl":    {Standard: "Times New Roman", Fixed: "Courier New", Serif: "Times New Roman", SansSerif: "Arial"},
		"grek":    {Standard: "Times New Roman", Fixed: "Courier New", Serif: "Times New Roman", SansSerif: "Arial"},
		"arab":    {Fixed: "Courier New", SansSerif: "Segoe UI"},
		"jpan":    {Standard: ",Meiryo,Yu Gothic", Fixed: "MS Gothic", Serif: ",Yu Mincho,MS PMincho", SansSerif: ",Meiryo,Yu Gothic"},
		"hang":    {Standard: "Malgun Gothic", Fixed: "Gulimche", Serif: "Batang", SansSerif: "Malgun Gothic", Cursive: "Gungsuh"},
		"hans":    {Standard: "Microsoft YaHei", Fixed: "NSimsun", Serif: "Simsun", SansSerif: "Microsoft YaHei", Cursive: "KaiTi"},
		"hant":    {Standard: "Microsoft JhengHei", Fixed: "MingLiU", Serif: "PMingLiU", SansSerif: "Microsoft JhengHei", Cursive: "DFKai-SB"},
	}
}

// fontFolders lists where a system keeps its fonts, and its rules for choosing among them.
func fontFolders(goos string, getenv func(string) string) []string {
	home := getenv("HOME")
	switch goos {
	case "darwin":
		return []string{"/System/Library/Fonts", "/Library/Fonts", home + "/Library/Fonts"}
	case "windows":
		return []string{getenv("WINDIR") + `\Fonts`, getenv("LocalAppData") + `\Microsoft\Windows\Fonts`}
	}
	return []string{
		"/etc/fonts", "/usr/share/fonts", "/usr/local/share/fonts", home + "/.fonts",
		cmp.Or(getenv("XDG_DATA_HOME"), home+"/.local/share") + "/fonts",
		cmp.Or(getenv("XDG_CONFIG_HOME"), home+"/.config") + "/fontconfig",
	}
}
