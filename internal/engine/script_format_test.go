package engine_test

import (
	"slices"
	"strings"
)

// A script is a file of blocks, separated by blank lines:
//
//	# A comment.
//	!directive arguments
//	SELECT 1 AS one
//	----
//	one
//	1
//
// Each part is optional. SQL with no ---- must succeed, and its output is ignored. Several statements
// in a block go as one message, or as one pipeline. $DIR is an empty folder that SQL may use; Weft's
// own is $DIR/data. `go test -rewrite` writes what came out under each ----.
//
// Directives that act before the block's SQL:
//
//	!restart             closes the connections and the engine, and opens it again
//	!session NAME        goes on in another connection; the first is named main
//	!mkdir PATH
//	!write PATH TEXT     \n in TEXT is a new line
//	!cut PATH BYTES      shortens a file by that much
//	!move FROM TO
//	!link TARGET PATH    makes a symbolic link
//	!remove PATH
//
// Directives about the block's SQL:
//
//	!types               shows the types of parameters and columns
//	!bind V | TYPE=V     gives parameters as text, with or without a type; V may be NULL
//	!await               repeats it until the output is the expected one
//	!shortcuts           says that its output depends on weft.summaries or weft.pruning
//
// A script is played in the simple protocol, in the extended one, and with summaries and pruning off.
// That last time, output is not compared for !shortcuts, EXPLAIN, weft_last_query and weft_queries.
type block struct {
	line int
	// head is the comments, directives and SQL as they were written.
	head       []string
	directives []string
	sql        string
	checked    bool
	want       string
}

const separator = "----"

func parseScript(text string) []*block {
	var blocks []*block
	line := 1
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		if trimmed := strings.Trim(paragraph, "\n"); trimmed != "" {
			blocks = append(blocks, parseBlock(strings.Split(trimmed, "\n"), line))
		}
		line += strings.Count(paragraph, "\n") + 2
	}
	return blocks
}

func parseBlock(lines []string, line int) *block {
	b := &block{line: line, head: lines}
	if i := slices.Index(lines, separator); i >= 0 {
		b.head, b.checked, b.want = lines[:i], true, strings.Join(lines[i+1:], "\n")
	}
	for i, text := range b.head {
		if directive, ok := strings.CutPrefix(text, "!"); ok {
			b.directives = append(b.directives, directive)
		} else if !strings.HasPrefix(text, "#") {
			b.sql = strings.Join(b.head[i:], "\n")
			break
		}
	}
	return b
}

func formatScript(blocks []*block) string {
	paragraphs := make([]string, len(blocks))
	for i, b := range blocks {
		paragraphs[i] = strings.Join(b.head, "\n")
		if b.checked {
			paragraphs[i] = strings.TrimSuffix(paragraphs[i]+"\n"+separator+"\n"+b.want, "\n")
		}
	}
	return strings.Join(paragraphs, "\n\n") + "\n"
}
