package mcpserver

import (
	"bytes"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/syncd/syncd/engine"
)

// filter writes a search's narrowing arguments in the query language, with
// every value quoted.
func (args searchArgs) filter() (string, error) {
	var terms []string
	anyOf := func(values []string, term func(string) string) {
		if len(values) > 0 {
			terms = append(terms, "("+strings.Join(mapped(values, term), " OR ")+")")
		}
	}
	if folder := strings.Trim(strings.TrimPrefix(strings.TrimSpace(args.Folder)+"/", "./"), "/"); folder != "" {
		terms = append(terms, "path:/^"+regexLiteral(folder+"/")+"/")
	}
	anyOf(words(args.NoteTypes), ofType)
	anyOf(words(args.Categories), func(v string) string { return "category:" + engine.QuoteQuery(v) })
	for _, tag := range words(args.Tags) {
		terms = append(terms, "tag:"+engine.QuoteQuery(tag))
	}
	if args.Status != "" {
		terms = append(terms, property("status", "=", args.Status))
	}
	since, err := startOf(args.AfterDate)
	if err != nil {
		return "", err
	}
	if !since.IsZero() {
		terms = append(terms, modifiedSince(since))
	}
	for _, key := range slices.Sorted(maps.Keys(args.MetadataFilters)) {
		more, err := conditions(key, args.MetadataFilters[key])
		if err != nil {
			return "", err
		}
		terms = append(terms, more...)
	}
	if term := having(args.EntityTypes); term != "" {
		terms = append(terms, term)
	}
	return strings.Join(terms, " "), nil
}

func regexLiteral(text string) string { return strings.ReplaceAll(regexp.QuoteMeta(text), "/", `\/`) }

// wordBreak finds where a type such as CodingSession or coding_session has a new word.
var wordBreak = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([\p{Ll}\d])(\p{Lu})|[ _-]+`) })

// ofType matches the notes of a type, however its words are joined.
func ofType(kind string) string {
	if strings.EqualFold(kind, "note") { // which a note without a type is
		return "(" + property("type", "=", kind) + " OR -[type] OR [type:null])"
	}
	parts := strings.Fields(wordBreak().ReplaceAllString(kind, "$1 $2"))
	if len(parts) < 2 {
		return property("type", "=", kind)
	}
	return "[type:/^" + strings.Join(mapped(parts, regexLiteral), "[ _-]?") + "$/]"
}

// equalTo matches the notes whose property has a value. note_type also means type.
func equalTo(key, value string) string {
	switch key {
	case "type":
		return ofType(value)
	case "note_type":
		return "(" + ofType(value) + " OR " + property(key, "=", value) + ")"
	}
	return property(key, "=", value)
}

func modifiedSince(t time.Time) string {
	return "modified:>=" + engine.QuoteQuery(t.Format(time.RFC3339))
}

func property(key, relation, value string) string {
	return "[" + engine.QuoteQuery(key) + ":" + relation + engine.QuoteQuery(value) + "]"
}

var relations = map[string]string{"$eq": "=", "$gt": ">", "$gte": ">=", "$lt": "<", "$lte": "<="}

// conditions reads one key's filter: a value, a list of values that must all be
// there, or an object of operators.
func conditions(key string, raw json.RawMessage) (terms []string, err error) {
	var operators object
	if json.Unmarshal(raw, &operators) != nil {
		operators = object{"$eq": raw}
	} else if operators == nil {
		return []string{"(-[" + engine.QuoteQuery(key) + "] OR [" + engine.QuoteQuery(key) + ":null])"}, nil
	}
	for _, op := range slices.Sorted(maps.Keys(operators)) {
		values, ok := scalars(operators[op])
		each := mapped(values, func(v string) string { return equalTo(key, v) })
		switch {
		case ok && op == "$eq":
			terms = append(terms, each...)
		case ok && op == "$in":
			terms = append(terms, "("+strings.Join(each, " OR ")+")")
		case ok && op == "$between" && len(values) == 2:
			terms = append(terms, property(key, ">=", values[0]), property(key, "<=", values[1]))
		case ok && relations[op] != "" && len(values) == 1:
			terms = append(terms, property(key, relations[op], values[0]))
		default:
			return nil, invalid(`cannot read the filter on %.80q; give a value, {"$in": [a, b]}, {"$between": [low, high]}, or $gt, $gte, $lt or $lte with one value`, key)
		}
	}
	return terms, nil
}

func scalars(raw json.RawMessage) (values []string, ok bool) {
	var items []json.RawMessage
	if json.Unmarshal(raw, &items) != nil {
		items = []json.RawMessage{raw}
	}
	for _, item := range items {
		text := string(bytes.TrimSpace(item))
		if text[0] == '{' || text[0] == '[' {
			return nil, false
		}
		_ = json.Unmarshal(item, &text) // a number stays as it was sent
		values = append(values, text)
	}
	return values, len(values) > 0
}

var booleans = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"]*"|(^|[\s(])(?:AND\s+)?NOT\s+|\sAND\s`) })

// fromBoolean rewrites Basic Memory's AND and NOT, outside quotes.
func fromBoolean(query string) string {
	return booleans().ReplaceAllStringFunc(query, func(s string) string {
		switch {
		case s[0] == '"':
			return s
		case s[0] == '(':
			return "(-"
		case strings.Contains(s, "NOT"):
			return " -"
		}
		return " "
	})
}

var entityTerms = map[string]string{"observation": "category:/./", "relation": `/\[\[|\]\(/`}

// having narrows a search to the notes with an observation or a link. Any other
// type, such as entity, stands for every note, and then there is no term.
func having(entityTypes []string) string {
	terms := mapped(words(entityTypes), func(kind string) string { return entityTerms[kind] })
	if len(terms) == 0 || slices.Contains(terms, "") {
		return ""
	}
	return "(" + strings.Join(terms, " OR ") + ")"
}
