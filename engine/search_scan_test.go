package engine

import (
	"fmt"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// This file says what each operator means by scanning a note's text. It shares
// no code with the parser, the analyzer or the index, and understands only the
// notes that scanNoteText writes.

var scanWords = strings.Fields(`run runs running Running runner hope hoping Hop moss Moss most mosses fern Fern the of a
	café cafe CAFÉ straße strasse max depth maxDepth C++ C# c 42 図書館 書 図書 館長`)

func scanPick[T any](rnd *rand.Rand, from ...T) T { return from[rnd.IntN(len(from))] }

const scanNotes = 40

func scanPath(i int) string {
	return fmt.Sprintf("%sn%d%s.md", []string{"", "Yard/", "Yard/old/"}[i%3], i, []string{"", " moss"}[i%2])
}

func scanName(i int) string { return strings.TrimSuffix(path.Base(scanPath(i)), ".md") }

func scanSentence(rnd *rand.Rand, words int) string {
	text := scanPick(rnd, scanWords...)
	for range words - 1 {
		text += scanPick(rnd, " ", " ", " ", ", ", "-", "’", "。") + scanPick(rnd, scanWords...)
	}
	return text
}

func scanNoteText(rnd *rand.Rand) string {
	text := "---\nkind: plain\n"
	for _, line := range []string{
		"title: " + scanSentence(rnd, 2), "topic: " + scanPick(rnd, "", scanSentence(rnd, 3)), fmt.Sprint("rating: ", rnd.IntN(12)),
		fmt.Sprintf("due: 2031-0%d-1%d", 1+rnd.IntN(3), rnd.IntN(3)),
	} {
		if rnd.IntN(2) == 0 && !strings.Contains(line, "42") {
			text += line + "\n"
		}
	}
	text += "---\n"
	for range rnd.IntN(7) {
		line := scanSentence(rnd, 1+rnd.IntN(5))
		switch start := scanPick(rnd, "", "", "## ", "- [ ] ", "- [x] ", "- [idea] ", "- [fact] "); start {
		case "":
			line += "\n" + scanSentence(rnd, 3) + scanPick(rnd, "", " #oak", " #Oak/red", " #oaken", " [["+scanName(rnd.IntN(8))+"]]")
		default:
			line = start + line
		}
		text += "\n" + line + "\n"
	}
	return text
}

// scanned is a note, or one part of it.
type scanned struct {
	path, file, text string
	modified         time.Time
	vault            map[string]scanned
}

func (n scanned) property(key string) (string, bool) {
	_, rest, ok := strings.Cut(n.file, "\n"+key+": ")
	value, _, _ := strings.Cut(rest, "\n")
	return value, ok
}

func (n scanned) name() string { return strings.TrimSuffix(path.Base(n.path), ".md") }

func (n scanned) title() string {
	if title, ok := n.property("title"); ok {
		return title
	}
	return n.name()
}

var (
	scanToken = regexp.MustCompile(`C\+\+|C#|\p{Han}+|[\p{Latin}0-9]+`)
	scanFold  = strings.NewReplacer("é", "e", "ß", "ss")
)

// remembered keeps the scan quick. Only one goroutine scans.
func remembered[T any](fn func(string) T) func(string) T {
	known := map[string]T{}
	return func(s string) T {
		value, ok := known[s]
		if !ok {
			value = fn(s)
			known[s] = value
		}
		return value
	}
}

var (
	scanRegexp = remembered(regexp.MustCompile)
	scanTokens = remembered(func(text string) []string { return scanToken.FindAllString(text, -1) })
	scanFolded = remembered(func(s string) string { return scanFold.Replace(strings.ToLower(s)) })
	scanStem   = remembered(func(word string) string {
		env := snowballstem.NewEnv(word)
		english.Stem(env)
		return env.Current()
	})
)

func scanNear(a, b []rune, edits int) bool {
	switch {
	case edits < 0 || len(a) == 0 || len(b) == 0:
		return len(a)+len(b) <= edits
	case a[0] == b[0]:
		return scanNear(a[1:], b[1:], edits)
	}
	return scanNear(a[1:], b, edits-1) || scanNear(a, b[1:], edits-1) || scanNear(a[1:], b[1:], edits-1) ||
		len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] && scanNear(a[2:], b[2:], edits-1)
}

// scanSequence reports whether tokens that pass the tests follow one another in text.
func scanSequence(text string, tests ...func(token string) bool) bool {
	var from func(tokens []string, tests []func(string) bool) bool
	from = func(tokens []string, tests []func(string) bool) bool {
		return len(tests) == 0 || len(tokens) > 0 && (tests[0](tokens[0]) && from(tokens[1:], tests[1:]) ||
			tokens[0] == "maxDepth" && from(append([]string{"max", "Depth"}, tokens[1:]...), tests))
	}
	for tokens := scanTokens(text); len(tokens) > 0; tokens = tokens[1:] {
		if from(tokens, tests) || tokens[0] == "maxDepth" && from(append([]string{"Depth"}, tokens[1:]...), tests) {
			return true
		}
	}
	return false
}

// scanText returns a random text operand, and its test.
func scanText(rnd *rand.Rand, forms bool) (string, func(text string) bool) {
	latin := scanWords[:len(scanWords)-5]
	a, b := scanPick(rnd, latin...), scanPick(rnd, latin...)
	is := func(word string) func(string) bool {
		return func(token string) bool { return scanFolded(token) == scanFolded(word) }
	}
	sequence := func(tests ...func(string) bool) func(string) bool {
		return func(text string) bool { return scanSequence(text, tests...) }
	}
	switch rnd.IntN(10) {
	case 0:
		return `"` + a + `"`, sequence(is(a))
	case 1:
		return scanPick(rnd, `"`+a+" "+b+`"`, a+"_"+b), sequence(is(a), is(b))
	case 2:
		prefix := scanPick(rnd, "r", "runn", "hopi", "mos", "caf", "dep", "maxd", "stras")
		return prefix + "*", sequence(func(token string) bool { return strings.HasPrefix(scanFolded(token), prefix) })
	case 3:
		typo := scanPick(rnd, "mosz", "fren", "runnin", "hpe", "srtase")
		return typo + "~", sequence(func(token string) bool { return scanNear([]rune(typo), []rune(scanFolded(token)), 1+len(typo)/6) })
	case 4:
		pattern := scanPick(rnd, `run+er`, `^fern`, `mos[st]$`, `\bhop\b`, `caf[^e]`, `(fern|the) \w+,`, `図.館`, `\d\d-\pL`)
		return "/" + pattern + "/", remembered(scanRegexp("(?im)" + pattern).MatchString)
	case 5:
		return "match-case:" + a, sequence(func(token string) bool { return token == a })
	case 6:
		run := scanPick(rnd, "図", "書", "館", "長", "図書", "書館", "図書館", "書館長")
		return run, func(text string) bool { return strings.Contains(text, run) }
	}
	stem := scanStem(scanFolded(a))
	return scanPick(rnd, a, "match-case:ignore-case:"+a), sequence(func(token string) bool {
		return is(a)(token) || forms && scanStem(scanFolded(token)) == stem
	})
}

// scanBoolean returns a random tree of AND, OR and NOT over leaves.
func scanBoolean[T any](rnd *rand.Rand, depth int, leaf func(depth int) (string, func(T) bool)) (string, func(T) bool) {
	kind := rnd.IntN(5)
	if depth == 0 || kind > 2 {
		return leaf(depth)
	}
	a, first := scanBoolean(rnd, depth-1, leaf)
	if kind == 0 {
		return "(-" + a + ")", func(x T) bool { return !first(x) }
	}
	b, second := scanBoolean(rnd, depth-1, leaf)
	if kind == 1 {
		return "(" + a + " " + b + ")", func(x T) bool { return first(x) && second(x) }
	}
	return "(" + a + " OR " + b + ")", func(x T) bool { return first(x) || second(x) }
}

var scanParts = []struct {
	operator string
	cut      func(text string) []string
}{
	{"section", func(text string) []string {
		return strings.Split(strings.ReplaceAll(text, "\n## ", "\n\x00## "), "\x00")
	}},
	{"block", func(text string) []string {
		return scanRegexp(`(?m)(^.+\n)+`).FindAllString(scanRegexp(`(?s)^---\n.*\n---\n`).ReplaceAllString(text, ""), -1)
	}},
	{"line", func(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }},
	{"task", scanTasks(" x")}, {"task-todo", scanTasks(" ")}, {"task-done", scanTasks("x")},
}

func scanTasks(statuses string) func(string) []string {
	task := regexp.MustCompile(`(?m)^- \[[` + statuses + `]\] (.*)`)
	return func(text string) (tasks []string) {
		for _, m := range task.FindAllStringSubmatch(text, -1) {
			tasks = append(tasks, m[1])
		}
		return tasks
	}
}

// scanQuery returns a random query and its test. Level is 0 for a whole note,
// else 1 more than the index in scanParts of the part that it applies to.
func scanQuery(rnd *rand.Rand, depth, level int) (string, func(scanned) bool) {
	return scanBoolean(rnd, depth, func(depth int) (string, func(scanned) bool) {
		words := func(int) (string, func(string) bool) { return scanText(rnd, true) }
		switch kind := rnd.IntN(10); {
		case kind < 2 && depth > 0 && level < 4:
			i := level + rnd.IntN(len(scanParts)-level)
			q, test := scanQuery(rnd, depth-1, i+1)
			return scanParts[i].operator + ":(" + q + ")", func(n scanned) bool {
				return slices.ContainsFunc(scanParts[i].cut(n.text), func(part string) bool { n.text = part; return test(n) })
			}
		case kind < 5:
			return scanFilter(rnd)
		case kind == 5:
			q, test := scanBoolean(rnd, min(depth, 1), words)
			if rnd.IntN(2) == 0 {
				return "title:" + q, func(n scanned) bool { return test(n.title()) }
			}
			return "content:" + q, func(n scanned) bool { return test(n.text) }
		}
		q, test := words(0)
		return q, func(n scanned) bool { return test(n.text) || level == 0 && (test(n.title()) || test(n.name())) }
	})
}

func scanFilter(rnd *rand.Rand) (string, func(scanned) bool) {
	inText := func(pattern string) func(scanned) bool {
		re := scanRegexp(pattern)
		return func(n scanned) bool { return re.MatchString(n.text) }
	}
	property := func(key string, test func(string) bool) func(scanned) bool {
		return func(n scanned) bool { value, ok := n.property(key); return ok && test(value) }
	}
	i := rnd.IntN(8)
	relation := scanPick(rnd, "<", "<=", "=", ">=", ">", "")
	relates := func(order int) bool {
		return strings.Contains(relation, []string{"<", "=", ">"}[max(-1, min(1, order))+1]) || relation == "" && order == 0
	}
	switch rnd.IntN(13) {
	case 0:
		part := scanPick(rnd, "n1", "MOSS", "yard", "2.md")
		return "file:" + part, func(n scanned) bool { return strings.Contains(path.Base(n.path), strings.ToLower(part)) }
	case 1:
		part := scanPick(rnd, "yard/", "old/n", "d/n2")
		return "path:" + part, func(n scanned) bool { return strings.Contains(strings.ToLower(n.path), part) }
	case 2:
		tag := scanPick(rnd, [2]string{"oak", `(?im)#oak($|/)`}, [2]string{"#OAK/red", `#Oak/red`}, [2]string{"oake*", `#oaken`}, [2]string{"/k$/", `(?m)#oak$`})
		return "tag:" + tag[0], inText(tag[1])
	case 3:
		category := scanPick(rnd, "idea", "fact")
		return "category:" + category, inText(`- \[` + category)
	case 4:
		return `links-to:"` + scanName(i) + `"`, inText(`\[\[` + scanName(i) + `\]\]`)
	case 5:
		return `linked-from:[[` + scanName(i) + `]]`, func(n scanned) bool { return strings.Contains(n.vault[scanPath(i)].file, "[["+n.name()+"]]") }
	case 6:
		return fmt.Sprint("modified:", relation, 2010+i), func(n scanned) bool { return relates(n.modified.Local().Year() - 2010 - i) }
	case 7:
		return "modified:30d", func(n scanned) bool { return time.Since(n.modified) < 30*24*time.Hour }
	case 8:
		key := scanPick(rnd, "topic", "rating", "due")
		return "[" + strings.ToUpper(key) + "]", property(key, func(string) bool { return true })
	case 9:
		return "[topic:null]", property("topic", func(value string) bool { return value == "" })
	case 10:
		return fmt.Sprint("[rating:", relation, i+3, "]"), property("rating", func(value string) bool {
			rating, _ := strconv.Atoi(value)
			return relates(rating - i - 3)
		})
	case 11:
		date := scanPick(rnd, "2031-02", "2031-02-11")
		return "[due:" + relation + date + "]", property("due", func(value string) bool { return relates(strings.Compare(value[:len(date)], date)) })
	}
	q, test := scanBoolean(rnd, 2, func(int) (string, func(string) bool) { return scanText(rnd, false) })
	return "[topic:" + q + "]", property("topic", test)
}
