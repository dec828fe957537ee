// Package planner turns statements and manifests into plans: bins and tasks for structuring, and for a query,
// the cells to summarize, scan and skip. It reads only through what it is handed.
//
// A query enters at [Env.Rewrite], and rules.go lists what is then done to it. The start of a file's name says its part:
//
//	rewrite  the shape of a statement: FROM, CTEs, subqueries and LIMIT
//	join     keys from the other side of a join
//	filter   predicates, as tests that give a verdict on a node of the summary tree
//	expr     what can be proved of an expression, such as that it is monotonic
//	plan     the walk down the tree, and the choice of a layout
//	rollup   aggregates from summaries
//	index    reads through a key index
//	explain  the reasons and the advice that EXPLAIN gives
//	source   pruning of a dataset that is not structured
//	job      keys, sizes, bins and tasks for structuring
package planner
