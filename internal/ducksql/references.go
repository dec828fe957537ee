package ducksql

import (
	"slices"
	"strings"
)

// Use is what a statement does with a name.
type Use int

// The uses.
const (
	// Read is an item of FROM.
	Read Use = iota
	// Whole follows TABLE, DESCRIBE, SUMMARIZE or SHOW, where no alias can.
	Whole
	// Call is a function in FROM.
	Call
	// Write is the target of INSERT, UPDATE, DELETE, MERGE or TRUNCATE.
	Write
	// Copy is a COPY, which may lie within WITH. It has no name.
	Copy
)

// Reference is a name that no CTE shadows. It spans the tokens from Start to before End, with a Call's arguments.
type Reference struct {
	Use        Use
	Name       []string
	Start, End int
	Aliased    bool
}

// References lists the relations that the tokens name, in order. It finds every Write and Copy, and
// may take a column that is named like their keywords for one. A Read that it misses is left to DuckDB.
func (ts Tokens) References() []Reference {
	f := finder{Tokens: ts, frames: []frame{{}}}
	for i := 0; i < len(ts); {
		i = f.step(i)
	}
	return f.found
}

type finder struct {
	Tokens
	frames []frame
	found  []Reference
}

// frame is the state within one pair of brackets.
type frame struct {
	// expects means that a relation comes next, and inFrom that one follows each comma.
	expects, inFrom bool
	use             Use
	// ownFrom is set in a call such as extract(… FROM …), and joinsUsing in DELETE and MERGE.
	ownFrom, joinsUsing bool
	// selected means that no statement can start here any more.
	selected bool

	ctes []string
	// defining is the CTE whose query is being read or is about to be.
	defining         string
	recursive, isCTE bool
}

func (f *finder) top() *frame { return &f.frames[len(f.frames)-1] }

// step takes in the token at i, and returns the index of the next to take in.
func (f *finder) step(i int) int {
	t, before, top := f.At(i), f.At(i-1), f.top()
	expected := top.expects
	top.expects = false
	if end, isWrite := f.write(i); isWrite {
		return end
	}
	switch {
	case t.Is("(", "[", "{"):
		f.frames = append(f.frames, frame{
			expects: expected && t.Is("("), inFrom: expected && t.Is("("),
			ownFrom: before.Is("extract", "substring", "trim", "overlay"), isCTE: top.defining != "" && before.Is("as", "materialized"),
		})
	case t.Is(")", "]", "}"):
		return f.leave(i)
	case before.Is("."):
	case t.Is("with") && f.At(f.Skip(i+1, "recursive")+1).Is("as", "(", "using") && !f.At(i+1).Is("ordinality"):
		top.recursive, top.inFrom = f.At(i+1).Is("recursive"), false
		return f.define(f.Skip(i+1, "recursive"))
	case t.Is("from"):
		if !top.ownFrom && (!before.Is("distinct") || !f.At(i-2).Is("is", "not")) {
			top.expects, top.inFrom, top.use = true, true, Read
		}
	case t.Is("join"), t.Is(",") && top.inFrom, t.Is("lateral") && expected:
		top.expects, top.use = true, Read
	case t.Is("using") && top.joinsUsing:
		top.expects, top.inFrom, top.use, top.joinsUsing = true, true, Read, false
	case t.Is("pivot", "unpivot", "pivot_wider", "pivot_longer") && (expected || !top.inFrom):
		top.expects, top.inFrom, top.use = true, false, Read
	case t.Is("table", "describe", "summarize", "show"), t.Is("desc") && (i == 0 || before.Is("(")):
		top.expects, top.inFrom, top.use = true, false, Whole
	case t.Is("select", "where", "group", "having", "qualify", "window", "order", "limit", "offset", "union", "intersect", "except",
		"returning", "set", "do"), t.Is("values") && f.At(i+1).Is("("):
		top.inFrom, top.selected = false, top.selected || t.Is("select")
	case expected && t.IsName() && f.At(i+1).Is(":"):
		top.expects = true
		return i + 2
	case expected && t.IsName():
		return f.read(i)
	}
	return i + 1
}

func (f *finder) define(i int) int {
	top := f.top()
	if top.defining = f.At(i).Text; top.recursive {
		top.ctes = append(top.ctes, top.defining)
	}
	return i + 1
}

func (f *finder) leave(i int) int {
	if len(f.frames) == 1 {
		return i + 1
	}
	wasCTE := f.top().isCTE
	f.frames = f.frames[:len(f.frames)-1]
	if top := f.top(); wasCTE {
		if top.ctes, top.defining = append(top.ctes, top.defining), ""; f.At(i + 1).Is(",") {
			return f.define(i + 2)
		}
	}
	return i + 1
}

// joinWords can follow an item of FROM, and are not its alias.
var joinWords = strings.Fields("join inner left right full cross natural asof positional semi anti tablesample at")

func (f *finder) read(i int) int {
	name, end := f.Name(i)
	r := Reference{Use: f.top().use, Name: name, Start: i, End: end}
	if f.At(end).Is("(") {
		r.Use, r.End = Call, min(f.Find(end+1)+1, len(f.Tokens))
	}
	after := f.At(r.End)
	r.Aliased = f.At(i-1).Is(":") || after.Is("as") || after.IsName() && !after.Is(joinWords...)
	isCTE := r.Use != Call && len(name) == 1 && slices.ContainsFunc(f.frames, func(outer frame) bool {
		return slices.ContainsFunc(outer.ctes, func(cte string) bool { return strings.EqualFold(cte, name[0]) })
	})
	if !isCTE {
		f.found = append(f.found, r)
	}
	return end
}

// write takes in the head of a statement that changes something, if one starts at i.
func (f *finder) write(i int) (end int, ok bool) {
	t, top := f.At(i), f.top()
	if t.Kind != Word || top.selected || i > 0 && !f.At(i-1).Is("(", ")", "as", "table") {
		return i, false
	}
	target := i + 1
	switch {
	case t.Is("insert") && f.At(i+1).Is("or") && f.At(i+3).Is("into"):
		target = i + 4
	case t.Is("insert", "merge") && f.At(i+1).Is("into"), t.Is("delete") && f.At(i+1).Is("from"), t.Is("truncate") && f.At(i+1).Is("table"):
		target = i + 2
	case t.Is("truncate") && f.At(i+1).IsName(), t.Is("update") && f.At(i+1).IsName() && f.At(f.Find(i, "set")).Is("set"):
	case t.Is("copy") && f.At(f.Find(i, "to")).Is("to"):
		f.found = append(f.found, Reference{Use: Copy, Start: i, End: i + 1})
		return i + 1, true
	default:
		return i, false
	}
	name, end := f.Name(target)
	top.inFrom, top.joinsUsing = false, t.Is("delete", "merge")
	f.found = append(f.found, Reference{Use: Write, Name: name, Start: target, End: end})
	return end, true
}
