package planner

type slicedAnswer struct{}
