package bases

import (
	"strings"
	"testing"
	"time"
)

// worked holds formulas and their values for Walden, worked out from the language's description.
const worked = `
1 + 2 * 3 - 8 / 4 % 3 → 5
-(1 + 2) * -.5e1 → 15
[1 < 2, 2 <= 2, 1 > 2, 3 >= 4, 1 != 1, !0, "a" < "b"] → [true,true,false,false,false,true,true]
true || false && false → true
"a" + 1 + 'b\'\n\u00e9' → "a1b'\né"
[missing + 1, missing > 0, missing < 0, missing == null, missing.lower(), missing + "1d"] → [null,false,false,true,null,null]
1 / 0 → {"error":"division by zero"}
status * 2 → {"error":"cannot work out the text \"Done\" * a number"}
[rating, note.rating, note["my key"].a, formula.twice, this.born, this.file.name] → [7,7,1,14,"1817-07-12","Thoreau"]
[isbn, pages, author, tags] → ["0123",352,["[[Thoreau]]"],["book/essay"]]
[[4, 5][1], [4, 5][-1], [4][3], {"a": 1}["a"], {b: 2}.b] → [5,5,null,1,2]
escapeHTML("<a b='&'>") → "&lt;a b=&#39;&amp;&#39;&gt;"
[date("2025-01-02 03:04:05"), date("2025-01-02T00:00Z"), date(read)] → ["2025-01-02T03:04:05","2025-01-02T02:00:00+02:00","2025-01-31"]
date("2024-12-01") + "1M" + "4h" + "3m" → "2025-01-01T04:03:00"
[read + "1 month", read - "2w", read + "1y", read + "30s"] → ["2025-02-28","2025-01-17","2026-01-31","2025-01-31T00:00:30"]
[duration("5h") * 2, today() + duration("1d") * 2, duration("90m").hours] → ["PT10H","2025-05-29",1.5]
[today() - read, (today() - read).days, (now() - this.born).years.floor(), number(today() - read)] → ["P116D",116,207,10022400000]
[(today() - read) / 86400000, ((now() - today()) / 1000 / 60).floor(), (now() + "1d") - now() == 86400000, (read - today()).abs(), read + (today() - read) * 0.5] → [116,870,true,10022400000,"2025-03-30"]
[(date("2025-03-01") - date("2024-03-01")).years, (read - date("2025-03-31")).months] → [1,-2]
[file.mtime > now() - "1 week", read == "2025-01-31", read < "2025-01-01"] → [true,true,false]
[file("People/Austen.md").path, file(link("[[Emma]]")).folder, file("none")] → ["People/Austen.md","Books",null]
[html("<b>"), icon("plus"), image("pond.png"), image("https://example.org/a.png")] → ["<b>","plus","![[pond.png]]","![](https://example.org/a.png)"]
[if(done, "y", "n"), if("", 1, 2), if(false, 1), if(true, 1, 1 / 0)] → ["y",2,null,1]
[link("Emma"), link(file, "it"), link("https://example.org", "e")] → ["[[Emma]]","[[Books/Walden|it]]","[e](https://example.org)"]
[link("Emma") == link("books/emma"), link("x") == link("y"), link("x") == link("x"), author == this, author.contains(this)] → [true,false,true,true,true]
[list("v"), list([1]), list(missing)] → [["v"],[1],[]]
[max(1, 7, 3), min(4, -2)] → [7,-2]
[now(), today()] → ["2025-05-27T14:30:05.25+02:00","2025-05-27"]
[number("3.4"), number(true), number(date("1970-01-02 02:00:00"))] → [3.4,1,86400000]
number("x") → {"error":"expected a number, and got the text \"x\""}
random() >= 0 && random() < 1 → true
[1.isTruthy(), "".isTruthy(), "e".isType("string"), true.isType("number"), 123.toString()] → [true,false,true,false,"123"]
[now().year, now().month, now().day, now().hour, now().minute, now().second, now().millisecond] → [2025,5,27,14,30,5,250]
[now().date().format("YYYY-MM-DD HH:mm:ss"), now().time(), file.mtime.relative(), now().isEmpty()] → ["2025-05-27 00:00:00","14:30:05","3 days ago",false]
["héllo".length, "hello".contains("ell"), "hello".contains("x")] → [5,true,false]
["hello".containsAll("h", "e"), "hello".containsAll("h", "x"), "hello".containsAny("x", "e"), "hello".containsAny("x")] → [true,false,true,false]
["hello".endsWith("lo"), "hello".endsWith("he"), "hello".startsWith("he"), "hello".startsWith("lo")] → [true,false,true,false]
["a".isEmpty(), "".isEmpty(), missing.isEmpty(), 5.isEmpty(), [1].isEmpty(), [].isEmpty(), {}.isEmpty()] → [false,true,true,false,false,true,true]
["ÉA".lower(), "éa".upper(), "hello world".title(), "  hi ".trim(), "123".repeat(2), "héllo".reverse()] → ["éa","ÉA","Hello World","hi","123123","olléh"]
["a:b:c".replace(":", "-"), "a:b:c".replace(/:/, "-"), "a:b:c".replace(/:/g, "-"), "a b".replace(/(\w) (\w)/, "$2_$1 $& $9")] → ["a-b-c","a-b:c","a-b-c","b_a a b $9"]
["hello".slice(1, 4), "hello".slice(-2), "a,b,c,d".split(",", 3), "a,b,".split(/,/)] → ["ell","lo",["a","b","c"],["a","b",""]]
[(-5).abs(), (2.1).ceil(), (2.9).floor(), (2.5).round(), (-2.5).round(), (2.3333).round(2)] → [5,3,2,3,-2,2.33]
[(3.14159).toFixed(2), (2.5).toFixed(0), (1.005).toFixed(2)] → ["3.14","3","1.00"]
[[1,2,3].length, [1,2].contains(2), [1,2].contains(3), [1,2,3].containsAll(2,3), [1].containsAll(1,2), [1,3].containsAny(3,4), [1].containsAny(4)] → [3,true,false,true,false,true,false]
[[1,2,3,4].filter(value > 2), [5,6].map(value + index), [1,[2,[3]]].flat(), [1,2,3].join(",")] → [[3,4],[5,7],[1,2,3],"1,2,3"]
[[1,2,3].reduce(acc + value, 0), [3,"a",9].filter(value.isType("number")).reduce(if(acc == null || value > acc, value, acc), null)] → [6,9]
[[1,2],[3]].map(value.map(value * 2).length + value[0]) → [3,4]
[[1,2,3].reverse(), [1,2,3,4].slice(1,3), [3,10,2].sort(), ["c","A","b"].sort(), [1,2,2,3].unique()] → [[3,2,1],[2,3],[2,3,10],["A","b","c"],[1,2,3]]
[[1,2,6].mean(), [1,2,6].median(), [1,3].stddev(), [1,2].sum(), [1,2].min(), [1,2].max()] → [3,2,1,3,1,2]
[link("Thoreau").asFile().properties.born, link("Thoreau").linksTo(file), link("Austen").linksTo(file)] → ["1817-07-12",true,false]
[file.name, file.basename, file.path, file.folder, file.ext, file.file, file.ctime.day] → ["Walden","Walden","Books/Walden.md","Books","md","[[Books/Walden]]",24]
[file("pond.png").name, file("pond.png").basename, file("pond.png").size] → ["pond.png","pond",3]
[file.tags, file.links, file.embeds, file.backlinks] → [["book/essay","Nature"],["[[Thoreau]]","[[Emma#Plot|her]]","[[pond.png]]"],["[[pond.png]]"],["[[Books/Book 9]]","[[People/Thoreau]]"]]
[file.asLink(), file.asLink("w"), file.hasLink(this), file.hasLink("Emma"), file.hasLink("Austen")] → ["[[Books/Walden]]","[[Books/Walden|w]]",true,true,false]
[file.hasProperty("rating"), file.hasProperty("x"), file.hasTag("x", "book"), file.hasTag("boo"), file.tags.contains("#nature")] → [true,false,true,false,true]
[file.inFolder("Books"), file.inFolder("Book"), file.inFolder("/")] → [true,false,true]
[{"a": 1, "b": 2}.keys(), {"a": 1, "b": 2}.values()] → [["a","b"],[1,2]]
[/abc/.matches("abcde"), /^B/.matches("b"), /^B[/]/i.matches("b/")] → [true,false,true]
[not(empty(read)), contains(status, "one"), taggedWith(file.file, "book")] → [true,true,true]`

func TestEachFunctionGivesItsWorkedValue(t *testing.T) {
	v := newVault(shelf)
	for line := range strings.Lines(worked[1:]) {
		formula, want, _ := strings.Cut(strings.TrimSpace(line), " → ")
		if got := asJSON(v.mustRun(t, withFormula(formula)).Rows[0].Values[0]); got != want {
			t.Errorf("%s\n got %s\nwant %s", formula, got, want)
		}
	}
	for _, table := range []map[string]*function{globals, methods} {
		for name := range table {
			if !strings.Contains(worked, name+"(") {
				t.Errorf("%s() has no worked value", name)
			}
		}
	}
}

func TestDaysFollowTheCalendarWhenTheClocksChange(t *testing.T) {
	zone, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Skip(err)
	}
	before, _ := parseDate("2025-03-30", zone)
	after := before.plus(duration{days: 1})
	later := date{before.Time, instant}.plus(duration{days: 1})
	if after.String() != "2025-03-31" || after.minus(before).iso() != "P1D" || later.String() != "2025-03-31T01:00:00+02:00" {
		t.Errorf("got %v, %v and %v", after, after.minus(before).iso(), later)
	}
}
